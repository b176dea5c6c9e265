// The frame for a thread or a task beside the view.
import { h } from "../lib/dom.js";
import { beside, go } from "../model/route.js";
import { nextInView } from "./focus.js";
import { iconButton } from "./parts.js";

let opener = null;

export function panel(key, title, ...content) {
  return h(
    "aside.panel",
    { key, "aria-label": title, tabindex: -1, mounted: enter },
    h("div.panel-head", null, h("h2", null, title), iconButton("close", "Close", closePanel)),
    content,
  );
}

export function closePanel() {
  go(beside());
  requestAnimationFrame(() => (opener?.isConnected ? opener : nextInView()).focus({ preventScroll: true }));
}

/** Call it before the page changes, since a narrow one hides what has the focus. */
export function noteOpener() {
  const active = document.activeElement;
  if (active?.closest("main, .glance")) opener = active.closest(".entry") ?? active;
}

function enter(node) {
  const box = matchMedia("(pointer: fine)").matches && node.querySelector("textarea");
  (box || node).focus();
}

/** Scrolls a panel's list to the entry that is marked, once. */
export function showTheSought(list) {
  const sought = list.querySelector(".sought");
  if (sought !== list.lastSought) sought?.scrollIntoView({ block: "nearest" });
  list.lastSought = sought;
}
