// Messages on their way. Each keeps its own text, recipient and key until the server has it, or it is discarded.
import { onStored, recallAll, remember } from "../lib/storage.js";
import { reload } from "./loading.js";
import { changed, ownSlot, state } from "./state.js";

let messages = []; // `{key, at, room, thread, fields, failure}`, oldest first
let isSending = false;

/** Takes up what an earlier page has left, and follows what other tabs do. */
export function openOutbox() {
  const take = (stored) => (messages = stored.toSorted((one, other) => one.at - other.at));
  take(recallAll(prefix()));
  onStored((slot, message) => {
    if (!slot.startsWith(prefix())) return;
    take([...messages.filter((one) => slotOf(one) !== slot), ...(message ? [message] : [])]);
    changed();
  });
  sendWhatWaits();
}

export function outgoing() {
  return messages;
}

export function enqueue(room, thread, fields) {
  const at = Math.max(Date.now(), (messages.at(-1)?.at ?? 0) + 1);
  messages.push({ key: crypto.randomUUID(), at, room, thread, fields, failure: null });
  update(messages.at(-1), {});
  sendWhatWaits();
}

/** For a message that was refused. `more` has further fields. */
export function sendAgain(message, more = {}) {
  update(message, { failure: null, fields: { ...message.fields, ...more } });
  sendWhatWaits();
}

export function discard(message) {
  messages = messages.filter(({ key }) => key !== message.key);
  remember(slotOf(message), null);
  changed();
}

/** Sends in order. A message with no answer holds the later ones back, and its key makes a repeat harmless. */
export async function sendWhatWaits() {
  if (isSending) return;
  isSending = true;
  for (let next = firstWaiting(); next; next = firstWaiting()) {
    try {
      await state.source.send(next.room, next.fields, next.key);
      discard(next);
      reload();
    } catch ({ code, message, hint, isRefusal }) {
      update(next, { failure: { code, message, hint, isRefusal } });
      if (!isRefusal) break;
    }
  }
  isSending = false;
}

function firstWaiting() {
  return messages.find(({ failure }) => !failure?.isRefusal);
}

/** A message that has been discarded meanwhile stays so. */
function update({ key }, changes) {
  const message = messages.find((one) => one.key === key);
  if (message) remember(slotOf(message), Object.assign(message, changes));
  changed();
}

function slotOf({ key }) {
  return `${prefix()} ${key}`;
}

/** Another clone may be served at this address later. It would not know the keys, and would post a message again. */
function prefix() {
  return ownSlot("outgoing", state.me.clone);
}
