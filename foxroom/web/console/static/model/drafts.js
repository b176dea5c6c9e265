// A message that is being written, in a room or in a thread. Sending it moves it to the outbox.
import { onStored, recall, remember } from "../lib/storage.js";
import { enqueue } from "./outbox.js";
import { changed, ownSlot } from "./state.js";

const EMPTY = { text: "", to: "", reply_expected: false, reply_to: null };
const drafts = new Map();

/** Follows what another tab does with a draft, so that a text which was sent there is not offered here again. */
export function shareDrafts() {
  onStored((slot, fields) => {
    if (!drafts.has(slot)) return;
    drafts.get(slot).fields = { ...EMPTY, ...fields };
    changed();
  });
}

export function draftFor(room, thread = null) {
  const slot = ownSlot("draft", room, thread);
  if (!drafts.has(slot)) drafts.set(slot, new Draft(slot, room, thread));
  return drafts.get(slot);
}

class Draft {
  constructor(slot, room, thread) {
    Object.assign(this, { slot, room, thread, fields: { ...EMPTY, ...recall(slot) } });
  }

  get isBlank() {
    return !this.fields.text.trim();
  }

  edit(changes) {
    this.fields = { ...this.fields, ...changes };
    if (this.isBlank) this.fields.reply_to = null;
    remember(this.slot, this.fields.text || this.fields.to ? this.fields : null);
    changed();
  }

  send(reply_to) {
    enqueue(this.room, this.thread, { ...this.fields, to: this.fields.to || null, reply_to });
    this.edit(EMPTY);
  }
}
