// Marks as read what the reader has had before their eyes.
import { pause } from "../lib/time.js";
import { load, reload } from "./loading.js";
import { changed, onChange, state } from "./state.js";

const MOST_AT_ONCE = 500;
const AT_MOST_EVERY = 500;
const passed = new WeakSet(); // entries of the timeline
let marking = false;

export function markWhatIsSeen() {
  onChange(mark);
  addEventListener("focus", () => changed());
}

async function mark() {
  const { feed, route, connection } = state;
  if (marking || connection !== "live" || !feed?.entries || !document.hasFocus()) return;
  const seen = feed.isWatched ? feed.entries.filter((entry) => !passed.has(entry)).slice(-MOST_AT_ONCE) : [];
  const opened = route.thread ? unreadInThread(feed.room, route.thread) : [];
  if (!seen.length && !opened.length) return;
  marking = true;
  if (seen.length) feed.noteSeen();
  try {
    if (!state.me.read_only) await markRead(feed.room, seen, opened);
    for (const entry of seen) passed.add(entry);
  } catch {
    // they stay unread, and are tried again
  }
  await pause(AT_MOST_EVERY);
  marking = false;
  mark();
}

function unreadInThread(room, thread) {
  const inbox = (!state.me.read_only && load("inbox", room).data) || [];
  return inbox.filter((entry) => entry.needs.includes("unread") && (entry.thread ?? entry.id) === thread);
}

/** What is in the inbox stays unread as it scrolls by, until its thread is opened. */
async function markRead(room, seen, opened) {
  const waiting = await state.source.inboxIds(room); // asked afresh, since it must know of all that was seen
  const ids = [...seen.filter(({ id }) => !waiting.includes(id)), ...opened].map(({ id }) => id);
  if (ids.length) await state.source.markRead(room, { ids });
  await reload("unread", "inbox");
}
