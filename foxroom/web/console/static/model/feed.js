// A room's timeline: the stretch of entries that is loaded, and the window of them that is on the page.
import { recall, remember } from "../lib/storage.js";
import { report } from "./notices.js";
import { listInSight } from "./sight.js";
import { changed } from "./state.js";
import { Stretch } from "./stretch.js";

const MOST_SHOWN = 200;
const STEP = 50;
const MOST_KEPT = 2000;

export class Feed {
  error = null;
  first = 0; // where the window starts
  following = true; // the reader is at the end, and stays there
  missed = 0; // entries that came while they were not
  sought = null; // the id of an entry to scroll to
  cursor = null; // where the stream resumes
  #stretch = null;
  #hasUnseen = false;
  #leaps = 0;
  #paging = null;
  #steps = Promise.resolve();

  constructor(room) {
    this.room = room;
    this.lastSeen = recall(`seen ${room}`);
  }

  get entries() {
    return this.#stretch?.entries ?? null;
  }

  /** Another stretch is on its way. Meanwhile none is shown, so that none counts as read. */
  get isLeaping() {
    return this.#leaps > 0;
  }

  get shown() {
    return this.entries.slice(this.first, this.first + MOST_SHOWN);
  }

  get hasOlder() {
    return this.first > 0 || this.#stretch.hasOlder;
  }

  get hasNewer() {
    return this.first < this.#lastWindow || this.#stretch.hasNewer;
  }

  get isWatched() {
    return this.following && listInSight(".log") !== null;
  }

  /** It should be opened afresh, which the reader will not notice. */
  get isOverfull() {
    return this.following && this.entries.length > MOST_KEPT;
  }

  get #lastWindow() {
    return Math.max(0, (this.entries?.length ?? 0) - MOST_SHOWN);
  }

  find(id) {
    return this.#stretch?.find(id);
  }

  repliesTo(id) {
    return this.#stretch.replies.get(id) ?? null;
  }

  /** Afterwards `cursor` is a place from which a stream misses nothing. */
  open() {
    return this.#inTurn(async () => {
      if (this.cursor) return;
      await this.#load(null);
      if (this.lastSeen === this.entries.at(-1)?.id) this.lastSeen = null;
    });
  }

  add(arrived) {
    return this.#inTurn(async () => {
      if (!this.isWatched && !this.#hasUnseen && !this.#stretch.hasNewer) {
        [this.lastSeen, this.#hasUnseen] = [this.entries.at(-1)?.id, true];
      }
      const count = await this.#stretch.add(arrived);
      if (this.following) this.first = this.#lastWindow;
      else this.missed += count;
    });
  }

  older() {
    this.#turnPage(async () => {
      if (this.first === 0) this.first = await this.#stretch.loadOlder();
      this.first = Math.max(0, this.first - STEP);
      this.following &&= !this.hasNewer;
    });
  }

  newer() {
    this.#turnPage(async () => {
      if (this.first >= this.#lastWindow) await this.#stretch.loadNewer();
      this.first = Math.min(this.first + STEP, this.#lastWindow);
    });
  }

  follow() {
    changed();
    this.sought = null;
    const goToTheEnd = () => Object.assign(this, { first: this.#lastWindow, following: true, missed: 0 });
    if (this.isLeaping || this.#stretch?.hasNewer) this.#leap(null, goToTheEnd);
    else goToTheEnd();
  }

  leaveTheEnd() {
    changed();
    this.following = false;
  }

  /** Moves the window to an entry. However old that is, it takes at most one request. */
  seek(id) {
    changed();
    const goThere = () => {
      const entry = this.entries.find((one) => one.id === id) ?? this.entries.find((one) => one.id.startsWith(id));
      const first = Math.max(0, Math.min(this.entries.indexOf(entry) - MOST_SHOWN / 2, this.#lastWindow));
      Object.assign(this, { first, following: false, sought: entry?.id });
    };
    this.sought = id;
    if (this.isLeaping || !this.find(id)) this.#leap(id, goThere);
    else goThere();
  }

  /** For the line above what is new, when the reader next comes back. */
  noteSeen() {
    this.#hasUnseen = false;
    remember(`seen ${this.room}`, this.entries.at(-1)?.id ?? null);
  }

  async #load(around) {
    this.#stretch = await Stretch.around(this.room, around);
    this.first = this.#lastWindow;
    this.cursor ||= this.#stretch.cursor;
  }

  #leap(around, arrive) {
    this.#leaps++;
    this.#inTurn(async () => {
      try {
        if (!this.find(around)) await this.#load(around);
        arrive();
      } catch (error) {
        this.sought = null;
        report(error);
      }
      this.#leaps--;
    });
  }

  #turnPage(step) {
    this.#paging ??= this.#inTurn(step)
      .catch(() => null) // `error` has it
      .then(() => (this.#paging = null));
  }

  /** A page that is on its way must not overwrite what the stream has brought since. */
  #inTurn(step) {
    const done = this.#steps.then(step);
    const end = (error) => {
      this.error = error;
      changed();
    };
    this.#steps = done.then(() => end(null), end);
    return done;
  }
}
