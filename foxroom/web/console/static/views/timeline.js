// The open room's entries, which follow the end unless the reader has scrolled away from it.
import { h } from "../lib/dom.js";
import { isAtTheEnd } from "../lib/scrolling.js";
import { counted } from "../lib/text.js";
import { dayOf } from "../lib/time.js";
import { watchRequests } from "../model/requests.js";
import { state } from "../model/state.js";
import { entryView } from "./entry.js";
import { button, failure, loaded } from "./parts.js";

const NEAR = 500; // pixels from an edge, where the next entries are shown
const days = new WeakMap();

export function timeline(...below) {
  const { feed } = state;
  const log = () =>
    h(
      "div.log",
      {
        key: feed.room,
        role: "log",
        "aria-label": "Timeline",
        "aria-live": feed.following ? "polite" : "off",
        tabindex: 0,
        mounted: (node) => start(node, feed),
        updating: (node) => keepPlace(node, feed),
        onscroll: (event) => scrolled(event.currentTarget, feed),
      },
      feed.isLeaping ? h("p.loading", null, "Loading…") : contents(feed),
    );
  const toEnd = button(feed.missed ? counted(feed.missed, "new entry", "new entries") : "Latest", () => feed.follow(), {
    symbol: "down",
    key: "latest",
    class: `to-end ${feed.missed ? "primary" : ""}`,
  });
  return h(
    "div.timeline",
    null,
    h("div.log-frame", null, loaded({ data: feed.entries, error: feed.error }, log), !feed.following && toEnd),
    below,
  );
}

function contents(feed) {
  watchRequests(feed.shown);
  return [
    feed.hasOlder
      ? button("Show older", () => feed.older(), { class: "older" })
      : h("p.start", null, `This is the start of ${feed.room}.`),
    feed.error && failure(feed.error),
    rows(feed),
    feed.hasNewer && button("Show newer", () => feed.newer(), { class: "older" }),
  ];
}

function rows(feed) {
  const dated = (entry) => days.get(entry) ?? days.set(entry, dayOf(entry.at)).get(entry);
  return feed.shown.map((entry, place, shown) => [
    (place === 0 || dated(entry) !== dated(shown[place - 1])) &&
      h("p.divider", { key: `day ${entry.id}` }, dated(entry)),
    place > 0 && shown[place - 1].id === feed.lastSeen && h("p.divider.new", { key: "new" }, "New"),
    entryView(entry, {
      inTimeline: true,
      root: feed.find(entry.thread) ?? null,
      target: (entry.type === "ack" && feed.find(entry.target)) || null,
      replies: feed.repliesTo(entry.id),
      sought: entry.id === state.route.entry,
    }),
  ]);
}

/** Holds the topmost entry still while others come and go around it. */
function keepPlace(log, feed) {
  const top = log.getBoundingClientRect().top;
  if (log.scrollTop < log.followedTo && !isAtTheEnd(log)) feed.leaveTheEnd(); // its event is yet to come
  const anchor =
    !feed.following && [...log.querySelectorAll(".entry")].find((node) => node.getBoundingClientRect().bottom > top);
  const before = anchor && anchor.getBoundingClientRect().top;
  return () => {
    const sought = feed.sought && log.querySelector(`[data-id="${CSS.escape(feed.sought)}"]`);
    log.followedTo = NaN;
    if (sought) {
      feed.sought = null;
      sought.scrollIntoView({ block: "center" });
      sought.focus({ preventScroll: true });
    } else if (feed.following) stayAtTheEnd(log);
    else if (anchor?.isConnected) log.scrollTop += anchor.getBoundingClientRect().top - before;
  };
}

function stayAtTheEnd(log) {
  log.scrollTop = log.scrollHeight;
  log.followedTo = log.scrollTop;
}

/** A timeline opens at its end, unless an entry is sought. */
function start(log, feed) {
  if (!feed.sought) feed.follow();
  new ResizeObserver(() => feed.following && stayAtTheEnd(log)).observe(log);
}

function scrolled(log, feed) {
  if (feed.isLeaping) return;
  if (feed.following && log.scrollTop >= log.followedTo) return; // our own scrolling
  const following = isAtTheEnd(log) && !feed.hasNewer;
  if (following && !feed.following) feed.follow();
  else if (!following && feed.following) feed.leaveTheEnd();
  if (feed.error) return;
  if (log.scrollTop < NEAR && feed.hasOlder) feed.older();
  else if (isAtTheEnd(log, NEAR) && feed.hasNewer) feed.newer();
}
