// Entries that follow each other in a room's timeline. A stretch grows at either end.
import { state } from "./state.js";

const PAGE = 100;
const REFRESHED_AT_ONCE = 500;

export class Stretch {
  entries;
  replies; // how many of a thread's are loaded, by its root
  #byId;

  /** With no `id`, it has the newest entries. */
  static async around(room, id) {
    const counts = id ? { older: PAGE / 2 - 1, newer: PAGE / 2 } : { older: PAGE - 1, newer: 0 };
    return new Stretch(room, await state.source.entries(room, { around: id, ...counts }));
  }

  constructor(room, { entries, has_older, has_newer, last_entry }) {
    Object.assign(this, { room, hasOlder: has_older, hasNewer: has_newer, cursor: last_entry });
    this.#keep(entries);
  }

  find(id) {
    return this.#byId.get(id);
  }

  /** Returns how many entries came. */
  async loadOlder() {
    if (!this.hasOlder) return 0;
    const page = await this.#fetch(this.entries[0], PAGE, 0);
    const older = this.#unknown(page.entries);
    this.#keep([...older, ...this.entries]);
    this.hasOlder = page.has_older;
    return older.length;
  }

  async loadNewer() {
    if (!this.hasNewer) return;
    const page = await this.#fetch(this.entries.at(-1), 0, PAGE);
    this.#keep([...this.entries, ...this.#unknown(page.entries)]);
    this.hasNewer = page.has_newer;
  }

  /** Takes what the stream brings, and returns how much of it is new. A stretch that ends earlier only counts it. */
  async add(arrived) {
    const news = this.#unknown(arrived);
    const newest = this.entries.at(-1);
    const mayUpset = news.some((entry) => entry.clock <= newest?.clock && this.#hasRivalOf(entry));
    if (!this.hasNewer) this.#keep([...this.entries, ...news]);
    if (mayUpset || arrived.some(({ type }) => type === "redaction")) await this.#refresh();
    return news.length;
  }

  /** An event that comes late can supersede one that is shown. */
  #hasRivalOf({ type, task }) {
    return type !== "message" && (!task || this.entries.some((entry) => entry.task === task));
  }

  async #refresh() {
    const fresh = new Map();
    for (const entry of this.entries) {
      if (fresh.has(entry.id)) continue;
      for (const one of (await this.#fetch(entry, 0, REFRESHED_AT_ONCE)).entries) fresh.set(one.id, one);
    }
    this.#keep(this.entries.map(({ id }) => fresh.get(id)));
  }

  #fetch({ id }, older, newer) {
    return state.source.entries(this.room, { around: id, older, newer });
  }

  #unknown(entries) {
    return entries.filter(({ id }) => !this.find(id));
  }

  #keep(entries) {
    this.entries = entries;
    this.#byId = new Map(entries.map((entry) => [entry.id, entry]));
    this.replies = new Map();
    for (const { type, thread } of entries) {
      if (type === "message" && thread) this.replies.set(thread, (this.replies.get(thread) ?? 0) + 1);
    }
  }
}
