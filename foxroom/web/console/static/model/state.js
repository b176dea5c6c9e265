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
  notices: [],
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

/** Names a place in the browser's storage that is this member's own, in this project. */
export function ownSlot(kind, ...parts) {
  return `${kind} ${JSON.stringify([state.me.project, state.me.id, ...parts])}`;
}
