// Keeps the page up to date: a stream for the open room, and polling for what no event tells of.
import { pause } from "../lib/time.js";
import { reload, reloadInTurn } from "./loading.js";
import { sendWhatWaits } from "./outbox.js";
import { changed, onChange, state } from "./state.js";

const RECONNECT_AFTER = [250, 500, 1000, 2000];
const POLL_EVERY = 3000;
const STATUS_EVERY = 10; // polls; only time makes work stale, and the report is costly
const WORK_EVERY = 15_000; // for the tags that time puts on tasks
const BETWEEN_RELOADS = 700; // each read takes the clone's lock, which the agents need too

let followed = null;
let reloads = Promise.resolve();
let reloadIsDue = false;

export function keepLive() {
  onChange(followOpenRoom);
  document.addEventListener("visibilitychange", () => {
    changed();
    if (!document.hidden) reloadSoon();
  });
  poll();
  setInterval(() => document.hidden || state.locked || reload("board", "task"), WORK_EVERY);
}

/** A browser gives a server six connections, so a hidden tab gives its stream up, and later resumes it. */
function followOpenRoom() {
  const feed = document.hidden || state.locked ? null : state.feed;
  if (feed === (followed?.feed ?? null)) return;
  followed?.stop.abort();
  followed = feed && { feed, stop: new AbortController() };
  if (feed) follow(feed, followed.stop.signal);
}

async function follow(feed, stopped) {
  for (let failures = 0; !stopped.aborted; failures++) {
    try {
      await feed.open();
      for await (const entries of state.source.arrivals(feed.room, feed.cursor, stopped)) {
        if (entries.length || state.connection !== "live") reloadSoon();
        if (state.connection !== "live") changed({ connection: "live" });
        failures = 0;
        if (entries.length) await feed.add(entries);
        feed.cursor = entries.at(-1)?.id ?? feed.cursor;
        if (feed.isOverfull) break;
      }
      if (feed.isOverfull) {
        feed.cursor = null;
        continue;
      }
    } catch (error) {
      if (error.code?.startsWith?.("unknown_")) feed.cursor = null; // the server no longer knows that place
    }
    if (stopped.aborted) return;
    changed({ connection: "lost" });
    await pause(RECONNECT_AFTER[failures] ?? RECONNECT_AFTER.at(-1));
  }
}

function reloadSoon() {
  if (reloadIsDue) return;
  reloadIsDue = true;
  reloads = reloads.then(async () => {
    reloadIsDue = false;
    await reloadInTurn();
    await pause(BETWEEN_RELOADS);
  });
}

async function poll() {
  for (let count = 1; ; count++) {
    await pause(POLL_EVERY);
    if (state.locked) continue;
    sendWhatWaits();
    if (document.hidden) await reload("unread");
    else
      await reload(
        "unread",
        "rooms",
        "members",
        "screen",
        "needs",
        "work",
        ...(count % STATUS_EVERY ? [] : ["status"]),
      );
  }
}
