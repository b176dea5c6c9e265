// What the reader has before their eyes.
import { state } from "./state.js";

const A_LINE = 20; // pixels of an entry that must show

/** The list, unless the window lacks the focus or something covers the list: a form, the menu, or a phone's panel. */
export function listInSight(selector) {
  const list = document.hasFocus() && !state.dialog && !state.menuOpen && document.querySelector(selector);
  return list && list.checkVisibility({ visibilityProperty: true }) ? list : null;
}

export function idsInSight(selector) {
  const list = listInSight(selector);
  if (!list) return [];
  const frame = list.getBoundingClientRect();
  function shows(entry) {
    const { top, bottom, height } = entry.getBoundingClientRect();
    return Math.min(bottom, frame.bottom) - Math.max(top, frame.top) >= Math.min(A_LINE, height / 2);
  }
  return [...list.querySelectorAll(".entry")].filter(shows).map((entry) => entry.dataset.id);
}
