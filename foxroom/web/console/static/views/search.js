import { h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { counted, phrasesOf } from "../lib/text.js";
import { dateAndTime } from "../lib/time.js";
import { load } from "../model/loading.js";
import { addressOf, panelFor } from "../model/route.js";
import { state } from "../model/state.js";
import { addressCheckbox, addressInput } from "./address_input.js";
import { lineOf } from "./entry.js";
import { empty, loaded, page, tag } from "./parts.js";

const [AT_FIRST, MOST_LISTED] = [50, 1000];
const [EXCERPT, BEFORE_THE_MATCH] = [300, 80];

export function searchPage() {
  const { room, q = "", here = null, all = null } = state.route;
  const limit = all ? MOST_LISTED : AT_FIRST;
  const box = addressInput("q", {
    "aria-label": "Search",
    placeholder: 'Words, or "a phrase"',
    mounted: (node) => q || node.focus(),
  });
  const form = h(
    "div.search",
    { role: "search" },
    h("label.search-box", null, icon("search"), box),
    addressCheckbox("here", `Only in ${room}`),
  );
  function show(entries) {
    if (!entries.length) return empty("search", "No matches", "Every word must be in the same entry.");
    const cut = entries.length === limit;
    return [
      h(
        "p.muted",
        { role: "status" },
        cut ? `The newest ${limit} matches` : counted(entries.length, "match", "matches"),
      ),
      h(
        "ul.rows",
        null,
        entries.map((entry) => result(entry, phrasesOf(q))),
      ),
      cut && !all && h("a.more", { href: addressOf({ ...state.route, all: "yes" }) }, "Show more"),
    ];
  }
  const results = q.trim()
    ? loaded(load("search", here ? room : null, q, limit), show)
    : empty("search", "Search every room", "Messages, subjects, and tasks with their notes.");
  return page("Search", null, form, results);
}

function result(entry, phrases) {
  const panel = panelFor(entry);
  const place = panel ? { ...state.route, thread: null, task: null, at: entry.id, ...panel } : { entry: entry.id };
  const text = [entry.subject, lineOf(entry)].filter(Boolean).join(": ");
  return h(
    "li",
    { key: `${entry.room} ${entry.id}` },
    h(
      "a.row",
      { href: addressOf({ ...place, room: entry.room }) },
      h(
        "div.row-main",
        null,
        h("header", null, tag(entry.room), h("bdi.sender", null, entry.sender), dateAndTime(entry.at)),
        h("p", { dir: "auto" }, excerpt(text, phrases)),
      ),
    ),
  );
}

function excerpt(text, phrases) {
  const pattern = new RegExp(
    `(${phrases.map((phrase) => phrase.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|")})`,
    "iu",
  );
  const letters = [...text];
  const match = [...text.slice(0, Math.max(0, text.search(pattern)))].length;
  const start = letters.length > EXCERPT ? Math.max(0, match - BEFORE_THE_MATCH) : 0;
  const pieces = letters
    .slice(start, start + EXCERPT)
    .join("")
    .split(pattern);
  return [
    start > 0 && "…",
    pieces.map((piece, place) => (place % 2 ? h("mark", null, piece) : piece)),
    start + EXCERPT < letters.length && "…",
  ];
}
