// What every view reads, and the one way to have the page drawn again.
import { sameName } from "../lib/text.js";

export const state = {
  source: null, // the server, or the data of an exported file
  me: null,
  route: null,
  feed: null, // the open room's timeline
  connection: "connecting", // or live, or lost
  locked: false, // the server wants another token
  menuOpen: false,
  acting: false, // a button's request is on its way
  notice: null,
  dialog: null,
};

const listeners = [];
let due = false;

export function onChange(listener) {
  listeners.push(listener);
}

/** Any number of calls in one step cost one drawing. */
export function changed(changes = {}) {
  Object.assign(state, changes);
  if (due) return;
  due = true;
  queueMicrotask(() => {
    due = false;
    for (const listener of listeners) listener();
  });
}

export function isMe(name) {
  return sameName(name, state.me?.id);
}
