// The keyboard's short cuts. None applies while something is being typed, but for Escape.
import { h } from "../lib/dom.js";
import { dismiss } from "../model/notices.js";
import { canWrite } from "../model/room.js";
import { addressOf, go } from "../model/route.js";
import { changed, state } from "../model/state.js";
import { showDialog } from "./dialog.js";
import { closePanel } from "./panel.js";
import { views } from "./tabs.js";
import { addTask } from "./task_forms.js";

const STEPS = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 };
const PAGE = 0.875; // of the timeline's height, so that a line or two stay in sight
const JUMPS = {
  Home: () => state.feed.entries.length && state.feed.seek(state.feed.entries[0].id),
  End: () => state.feed.follow(),
  PageUp: (log) => log.scrollBy(0, -PAGE * log.clientHeight),
  PageDown: (log) => log.scrollBy(0, PAGE * log.clientHeight),
};

export function showKeys() {
  const keys = [
    [`1 to ${views().length}`, "Go to a view"],
    ["[ and ]", "The previous or next room"],
    ["/", "Search"],
    ["↑ ↓ or k j", "The previous or next entry"],
    ["Enter", "Open an entry's thread or task"],
    ["Home, End", "The oldest entry that is loaded, or the latest"],
    ...(canWrite()
      ? [
          ["c", "Write a message"],
          ["n", "Add a task"],
          ["Shift+Enter", "A new line in a message"],
        ]
      : []),
    ["Escape", "Close, or leave the box"],
  ];
  const row = ([key, what]) => [h("dt", null, h("kbd", null, key)), h("dd", null, what)];
  showDialog("Keys", h("dl.keys", null, keys.map(row)));
}

export function onKey(event) {
  if (event.defaultPrevented || event.isComposing || event.ctrlKey || event.metaKey || state.dialog || !state.feed)
    return;
  if (event.key === "Escape") return escape(event.target);
  if (event.target.matches("input:not([type=checkbox]), textarea, select")) return;
  const action = actionFor(event);
  if (!action) return;
  event.preventDefault();
  action();
}

function actionFor({ key, target }) {
  if (target.matches("pre") && key.length > 1) return null; // it scrolls by itself
  const log = !target.closest(".panel, .sidebar, .glance") && document.querySelector(".log");
  if (log && key in JUMPS) return () => (log.focus(), JUMPS[key](log));
  const list = target.closest(".log, .entries");
  if (key in STEPS && (list || key.length === 1))
    return () => stepThrough(list ?? document.querySelector(".log"), STEPS[key]);
  if (/^[1-9]$/.test(key) && views()[key - 1]) return () => show(views()[key - 1].id);
  const writing = canWrite() && { c: () => show("timeline", "main textarea"), n: addTask };
  return {
    "/": () => show("search", "[type=search]"),
    "[": () => stepRoom(-1),
    "]": () => stepRoom(1),
    "?": showKeys,
    ...writing,
  }[key];
}

function escape(target) {
  const lasting = state.notices.findLast(({ kind }) => kind !== "done");
  if (state.menuOpen) changed({ menuOpen: false });
  else if (lasting) dismiss(lasting);
  else if (state.route.thread || state.route.task) closePanel();
  else if (target.matches("input, textarea, select")) document.querySelector(".log, main").focus();
}

function show(view, focus = "main") {
  if (view !== state.route.view) go(addressOf({ room: state.route.room, view }));
  queueMicrotask(() => document.querySelector(focus)?.focus());
}

function stepRoom(step) {
  const links = [...document.querySelectorAll("a.room")];
  const place = links.findIndex((link) => link.hasAttribute("aria-current"));
  go(links.at((place + step) % links.length).hash);
}

function stepThrough(list, step) {
  const entries = [...(list?.querySelectorAll(".entry") ?? [])];
  const place = entries.indexOf(document.activeElement.closest(".entry"));
  const lastInSight = () =>
    entries.findLast((node) => node.getBoundingClientRect().top < list.getBoundingClientRect().bottom);
  const next = place < 0 ? lastInSight() : entries[place + step];
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: "nearest" });
}
