// What is typed into a form. It stays in the browser's storage until the server has taken it, or it is discarded.
import { recall, remember } from "../lib/storage.js";
import { changed, ownSlot, state } from "./state.js";

const listOf = (separator) => (text) =>
  text
    .split(separator)
    .map((item) => item.trim())
    .filter(Boolean);
const AS_TYPED = { show: (value) => value ?? "", read: (text) => text };
/** By a field's type: how its control shows a value of the API, and how to read one from what was entered. */
const TYPES = {
  checkbox: { show: Boolean, read: Boolean },
  number: { show: (number) => String(number ?? ""), read: (text) => text && Number(text) },
  words: { show: (words) => words?.join(", ") ?? "", read: listOf(",") },
  lines: { show: (lines) => lines?.join("\n") ?? "", read: listOf("\n") },
  task: { show: (id) => (id ? [id] : []), read: (ids) => ids[0] ?? "" },
  tasks: { show: (ids) => ids ?? [], read: (ids) => ids },
};
const STORED_AFTER_ALL = {
  message: "The earlier try, which got no answer, was stored after all.",
  hint: "Submit again to store this one as well, or discard it.",
};
const submitting = new Map();

/** A form that was closed while its request is on its way is still the same form. */
export function formFor(spec) {
  const slot = ownSlot("form", state.route.room, spec.id ?? spec.title);
  return submitting.get(slot) ?? new Form(slot, spec);
}

export function shownAs(field, value) {
  return (TYPES[field.type] ?? AS_TYPED).show(value);
}

class Form {
  error = null;
  #key;
  #seen;
  #typed; // `{entered, was}` by the name of each field that was changed

  constructor(slot, spec) {
    const { key = crypto.randomUUID(), typed = {} } = recall(slot) ?? {};
    Object.assign(this, { slot, spec, room: state.route.room });
    [this.#key, this.#seen, this.#typed] = [key, spec.seen, typed];
  }

  get isBusy() {
    return submitting.has(this.slot);
  }

  get hasChanges() {
    return Object.keys(this.#typed).length > 0;
  }

  entered(field) {
    return this.#typed[field.name]?.entered ?? shownAs(field, field.value);
  }

  enter(field, entered) {
    if (this.isBusy) return changed();
    const { was = field.value ?? null } = this.#typed[field.name] ?? {};
    if (String(entered) === String(shownAs(field, field.value))) delete this.#typed[field.name];
    else this.#typed[field.name] = { entered, was };
    if (this.error?.code === "secret") this.error = null; // the override was for the text as it stood
    this.#keep();
  }

  discard() {
    this.#typed = {};
    this.#keep();
  }

  /** Takes the state that the server has reported as the one that was seen. */
  acceptChange() {
    for (const [name, value] of Object.entries(this.error.now)) {
      if (this.spec.edits && this.#typed[name]) this.#typed[name].was = value;
      else this.#seen = { ...this.#seen, [name]: value };
    }
    this.#keep();
  }

  /** Says whether the server has taken it. `more` has further fields. */
  async submit(more) {
    submitting.set(this.slot, this);
    changed();
    try {
      await this.spec.submit({ ...this.#request(), ...more }, this.#key);
      [this.error, this.#typed] = [null, {}];
    } catch (error) {
      this.error = error.code === "key_reused" ? STORED_AFTER_ALL : error;
      if (error.code === "key_reused") this.#key = crypto.randomUUID();
    }
    submitting.delete(this.slot);
    this.#keep();
    return !this.error;
  }

  /** An edit has only the changed fields, with what they were. Anything else leaves the empty ones to the server. */
  #request() {
    const { fields, edits } = this.spec;
    const values = fields.map((field) => [field.name, (TYPES[field.type] ?? AS_TYPED).read(this.entered(field))]);
    if (!edits) return { ...Object.fromEntries(values.filter(([, value]) => value.length !== 0)), seen: this.#seen };
    const changes = values.filter(([name]) => name in this.#typed);
    const seen = Object.fromEntries(changes.map(([name]) => [name, this.#typed[name].was]));
    return { ...Object.fromEntries(changes), seen };
  }

  #keep() {
    remember(this.slot, this.hasChanges ? { key: this.#key, typed: this.#typed } : null);
    changed();
  }
}
