// A room's timeline: the entries that are loaded, and the window of them that is on the page.
import { recall, remember } from "../lib/storage.js";
import { changed, state } from "./state.js";

const MOST_SHOWN = 200;
const STEP = 50;
const MOST_KEPT = 2000;
const MOST_PAGES_SOUGHT = 50;

export class Feed {
  entries = null;
  error = null;
  first = 0; // where the window starts
  following = true; // the reader is at the end, and stays there
  missed = 0; // entries that came while they were not
  sought = null; // the id of an entry to scroll to
  cursor = null; // where the stream resumes
  replies = new Map(); // how many of a thread's are loaded, by its root
  #byId = new Map();
  #before = null; // fetches the page before the loaded ones
  #hasUnseen = false;
  #paging = null;
  #steps = Promise.resolve();

  constructor(room) {
    this.room = room;
    this.lastSeen = recall(`seen ${room}`);
  }

  get shown() {
    return this.entries.slice(this.first, this.first + MOST_SHOWN);
  }

  get hasOlder() {
    return this.first > 0 || this.#before !== null;
  }

  get hasNewer() {
    return this.first < this.#lastWindow;
  }

  get isWatched() {
    return this.following && state.route.view === "timeline" && document.hasFocus();
  }

  /** It should be opened afresh, which the reader will not notice. */
  get isOverfull() {
    return this.following && this.entries.length > MOST_KEPT;
  }

  get #lastWindow() {
    return Math.max(0, (this.entries?.length ?? 0) - MOST_SHOWN);
  }

  find(id) {
    return this.#byId.get(id);
  }

  /** Gives the place from which a stream misses nothing. */
  open() {
    return this.#inTurn(async () => {
      const page = await state.source.entries(this.room);
      this.#keep(page.entries);
      [this.#before, this.first] = [page.before, this.#lastWindow];
      if (this.lastSeen === page.entries.at(-1)?.id) this.lastSeen = null;
      return page.cursor;
    });
  }

  add(arrived) {
    return this.#inTurn(async () => {
      const news = arrived.filter((entry) => !this.find(entry.id));
      const newest = this.entries.at(-1);
      if (!this.isWatched && !this.#hasUnseen) [this.lastSeen, this.#hasUnseen] = [newest?.id, true];
      const mayUpset = news.some((entry) => entry.clock <= newest?.clock && this.#hasRivalOf(entry));
      this.#keep([...this.entries, ...news]);
      if (this.following) this.first = this.#lastWindow;
      else this.missed += news.length;
      if (arrived.some(({ type }) => type === "redaction")) await this.#loadAgain({ thoroughly: true });
      else if (mayUpset) await this.#loadAgain();
    });
  }

  older() {
    this.#paging ??= this.#inTurn(async () => {
      if (this.first === 0 && this.#before) await this.#loadOlder();
      this.first = Math.max(0, this.first - STEP);
      this.following &&= !this.hasNewer;
    })
      .catch(() => null) // `error` has it
      .then(() => (this.#paging = null));
  }

  newer() {
    changed();
    this.first = Math.min(this.first + STEP, this.#lastWindow);
  }

  follow() {
    changed();
    Object.assign(this, { first: this.#lastWindow, following: true, missed: 0 });
  }

  leaveTheEnd() {
    changed();
    this.following = false;
  }

  /** Moves the window to an entry, and says whether that was within reach. */
  reveal(id) {
    return this.#inTurn(async () => {
      for (let pages = 0; !this.find(id) && this.#before && pages < MOST_PAGES_SOUGHT; pages++) await this.#loadOlder();
      if (!this.find(id)) return false;
      const start = this.entries.indexOf(this.find(id)) - MOST_SHOWN / 2;
      Object.assign(this, { first: Math.max(0, Math.min(start, this.#lastWindow)), following: false, sought: id });
      return true;
    });
  }

  /** For the line above what is new, when the reader next comes back. */
  noteSeen() {
    this.#hasUnseen = false;
    remember(`seen ${this.room}`, this.entries.at(-1)?.id ?? null);
  }

  async #loadOlder() {
    const page = await state.source.entries(this.room, this.#before);
    const older = page.entries.filter((entry) => !this.find(entry.id));
    this.#keep([...older, ...this.entries]);
    [this.#before, this.first] = [page.before, this.first + older.length];
  }

  /** An event that comes late can supersede one that is shown. */
  #hasRivalOf({ type, task }) {
    return type !== "message" && (!task || this.entries.some((entry) => entry.task === task));
  }

  /** `thoroughly` also fetches those that came late and belong further back. */
  async #loadAgain({ thoroughly = false } = {}) {
    const fresh = new Map();
    let before = null;
    do {
      const page = await state.source.entries(this.room, before);
      for (const entry of page.entries) fresh.set(entry.id, entry);
      before = page.before;
    } while (before && !fresh.has(this.entries[0].id));
    for (const { id } of thoroughly ? this.entries : []) {
      if (!fresh.has(id)) fresh.set(id, await state.source.entry(this.room, id));
    }
    this.#keep(this.entries.map((entry) => fresh.get(entry.id) ?? entry));
  }

  #keep(entries) {
    this.entries = entries;
    this.#byId = new Map(entries.map((entry) => [entry.id, entry]));
    this.replies = new Map();
    for (const { type, thread } of entries) {
      if (type === "message" && thread) this.replies.set(thread, (this.replies.get(thread) ?? 0) + 1);
    }
  }

  /** A page that is on its way must not overwrite what the stream has brought since. */
  #inTurn(step) {
    const done = this.#steps.then(step);
    this.#steps = done
      .then(
        () => null,
        (error) => error,
      )
      .then((error) => {
        this.error = error;
        changed();
      });
    return done;
  }
}
