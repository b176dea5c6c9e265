// Marks as read what has been on the screen, and nothing else.
import { pause } from "../lib/time.js";
import { reload } from "./loading.js";
import { idsInSight } from "./sight.js";
import { onChange, state } from "./state.js";

const AT_MOST_EVERY = 500;
const noted = new WeakMap(); // by feed, the sightings that need no noting again
let due = []; // `{room, id, isOpened}`
let isLookDue = false;
let isMarking = false;

export function markWhatIsSeen() {
  onChange(lookSoon);
  for (const type of ["focus", "resize", "scroll"]) addEventListener(type, lookSoon, { capture: true });
}

function lookSoon() {
  if (!isLookDue) requestAnimationFrame(look);
  isLookDue = true;
}

function look() {
  isLookDue = false;
  const { feed, route, me } = state;
  if (!feed?.entries) return;
  const passed = firstSightings(feed, ".log");
  const opened = route.thread ? firstSightings(feed, ".panel .entries") : [];
  if (feed.isWatched) feed.noteSeen();
  if (me.read_only) return;
  due.push(...[...passed, ...opened].map((id) => ({ room: feed.room, id, isOpened: opened.includes(id) })));
  markWhatIsDue();
}

function firstSightings(feed, list) {
  const known = noted.get(feed) ?? noted.set(feed, new Set()).get(feed);
  const ids = idsInSight(list).filter((id) => !known.has(`${list} ${id}`));
  for (const id of ids) known.add(`${list} ${id}`);
  return ids;
}

async function markWhatIsDue() {
  if (isMarking) return;
  isMarking = true;
  while (due.length && state.connection === "live") {
    const byRoom = Map.groupBy(due, ({ room }) => room);
    due = [];
    for (const [room, sightings] of byRoom) {
      await markRead(room, sightings).catch((error) => error.isRefusal || due.push(...sightings));
    }
    await pause(AT_MOST_EVERY);
  }
  isMarking = false;
}

/** What is in the inbox stays unread as it scrolls by, until it is seen in its thread. */
async function markRead(room, sightings) {
  for (const [isOpened, some] of Map.groupBy(sightings, (one) => one.isOpened)) {
    await state.source.markRead(room, { ids: some.map(({ id }) => id), keep_inbox: !isOpened });
    await (isOpened ? reload("unread", "needs") : reload("unread"));
  }
}
