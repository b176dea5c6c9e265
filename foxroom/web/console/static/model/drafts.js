// A message that is being written. Its text leaves the browser's storage only once the server has stored it.
import { recall, remember } from "../lib/storage.js";
import { reload } from "./loading.js";
import { changed, state } from "./state.js";

const EMPTY = { text: "", to: "", reply_expected: false };
const drafts = new Map();

/** Follows what another tab does with a draft, so that a text which was sent there is not offered here again. */
export function shareDrafts() {
  addEventListener("storage", () => {
    for (const draft of drafts.values()) if (!draft.sending.length) draft.take({ ...EMPTY, ...recall(draft.key) });
    changed();
  });
}

export function draftFor(room, thread = null) {
  const key = `draft ${JSON.stringify([state.me.project, state.me.id, room, thread])}`;
  if (!drafts.has(key)) drafts.set(key, new Draft(key, room, thread));
  return drafts.get(key);
}

class Draft {
  error = null;
  refusedText = null; // what the error is about, to which the box may add what was typed meanwhile
  sending = []; // in order; the box is free for the next message meanwhile

  constructor(key, room, thread) {
    Object.assign(this, { key, room, thread, fields: { ...EMPTY, ...recall(key) } });
  }

  take(fields) {
    if (fields.text !== this.fields.text && this.error?.code === "secret") this.error = null;
    this.fields = fields;
  }

  edit(changes) {
    this.take({ ...this.fields, ...changes });
    const unsent = this.#unsent();
    remember(this.key, unsent.text || unsent.to ? unsent : null);
    changed();
  }

  async send(options = {}) {
    if (!this.fields.text.trim()) return;
    this.error = null;
    this.sending.push({ ...this.fields, ...options });
    this.edit(EMPTY);
    if (this.sending.length > 1) return;
    try {
      while (this.sending.length) {
        const { to, ...message } = this.sending[0];
        await state.source.send(this.room, { ...message, to: to || null, reply_to: this.thread });
        this.sending.shift();
        this.edit({});
      }
    } catch (error) {
      const unsent = this.#unsent();
      const refusedText = this.sending[0].text;
      this.sending = [];
      this.edit(unsent);
      Object.assign(this, { error, refusedText });
    }
    reload();
  }

  /** What the box would hold if all that is on its way came back. */
  #unsent() {
    const all = [...this.sending, this.fields];
    const text = all
      .map((fields) => fields.text)
      .filter(Boolean)
      .join("\n");
    return { text, to: all[0].to, reply_expected: all[0].reply_expected };
  }
}
