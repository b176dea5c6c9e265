// One entry, wherever it is shown: a message in full, and any other event as a line.
import { h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { prose, wordsOf } from "../lib/markdown.js";
import { counted, label, shortened } from "../lib/text.js";
import { clockTime, dateAndTime } from "../lib/time.js";
import { isSettled } from "../model/requests.js";
import { canWrite, memberNamed, roomInfo } from "../model/room.js";
import { addressOf, beside, go, panelFor } from "../model/route.js";
import { isMe, state } from "../model/state.js";
import { avatar, copy, iconButton, priorityTag, tag } from "./parts.js";

const MARKER_TONES = { DECISION: "accent", RESULT: "green", TODO: "amber", STATUS: "blue" };
const SYMBOLS = new Map(
  Object.entries({
    "task.completed": "check",
    task: "board",
    story: "board",
    epic: "epics",
    milestone: "epics",
    reminder: "reminders",
    member: "members",
  }),
);
const LONG = { characters: 3000, lines: 30 };
const drawn = new WeakMap();

/**
 * In a timeline, `root` is the start of its thread and `target` is what it acknowledges, if they are loaded.
 * `replies` counts those to it. In its thread, a message can be chosen as the one to answer.
 */
export function entryView(entry, options = {}) {
  const { inTimeline = false, inThread = false, root = null, target = null, replies = null, sought = false } = options;
  const member = memberNamed(entry.sender);
  const context = {
    inTimeline,
    inThread,
    root,
    target,
    replies,
    sought,
    person: member?.kind === "person",
    place: roomInfo().members.indexOf(member),
    writable: canWrite(),
    settled: isSettled(entry),
  };
  const before = drawn.get(entry);
  if (before && Object.keys(context).every((name) => context[name] === before.context[name])) return before.view;
  const view = h(
    "article.entry",
    {
      key: entry.id,
      "data-id": entry.id,
      tabindex: -1,
      class: [entry.type === "message" ? "message" : "event", isForMe(entry) && "for-me", sought && "sought"]
        .filter(Boolean)
        .join(" "),
      onkeydown: (event) => event.key === "Enter" && event.target === event.currentTarget && enter(entry, event),
    },
    entry.type === "message" ? message(entry, context) : line(entry, context),
  );
  drawn.set(entry, { context, view });
  return view;
}

export function bodyOf(entry) {
  return [
    entry.subject && h("p.subject", { dir: "auto" }, entry.subject),
    prose(entry.body, entry.tree, { mentions: entry.mentions, me: state.me?.id }),
  ];
}

/** A message without its markup, or an event's line without the id before a title. */
export function lineOf(entry) {
  if (entry.type === "message") return entry.tree ? wordsOf(entry.tree) : entry.body;
  return entry.body.replace(/ (?:task|(story|milestone|epic)) [\w-]+ (?=")/, (_, kind) => (kind ? ` ${kind} ` : " "));
}

function isLong(text) {
  return text.length > LONG.characters || text.split("\n").length > LONG.lines;
}

function isForMe(entry) {
  return entry.type === "message" && [entry.to, ...(entry.mentions ?? [])].some(isMe);
}

function enter(entry, event) {
  if (entry.type !== "message") return open(entry, event);
  event.preventDefault();
  reply(entry);
}

function open(entry, event) {
  event.preventDefault();
  if (panelFor(entry)) go(beside(panelFor(entry)));
}

function reply({ id, thread }) {
  go(beside({ thread: thread ?? id, at: id }));
  queueMicrotask(() => document.querySelector(".panel textarea")?.focus());
}

function message(entry, { inTimeline, inThread, root, replies, person, writable, settled }) {
  return [
    avatar(entry.sender),
    h(
      "div.entry-main",
      null,
      h(
        "header",
        null,
        h("bdi.sender", null, entry.sender),
        person && h("span.kind", null, "person"),
        entry.to && h("span.recipient", null, "to ", h("bdi", null, entry.to)),
        (inTimeline ? clockTime : dateAndTime)(entry.at),
        tags(entry, settled),
      ),
      inTimeline &&
        entry.thread &&
        panelLink(
          "a.in-thread",
          entry,
          icon("reply"),
          h("span", null, root ? `${root.sender}: ${shortened(lineOf(root), 120)}` : "In a thread"),
        ),
      inTimeline && isLong(entry.body)
        ? [h("div.folded", null, bodyOf(entry)), panelLink("a.replies", entry, "Show all")]
        : bodyOf(entry),
      replies !== null && panelLink("a.replies", entry, counted(replies, "reply", "replies")),
    ),
    h(
      "div.entry-actions",
      null,
      (inTimeline || (inThread && writable)) &&
        iconButton("reply", writable ? "Reply" : "Open the thread", () => reply(entry)),
      iconButton("copy", "Copy the text", () => copy(entry.body)),
    ),
  ];
}

function acknowledgement({ target: id }, target) {
  const { room } = state.route;
  const what = target ? `"${shortened(lineOf(target), 80)}"` : "an earlier entry";
  return ["acknowledged ", h("a", { href: addressOf({ room, entry: id }), dir: "auto" }, what)];
}

function line(entry, { inTimeline, target }) {
  const words = h("span", { class: entry.superseded && "void" }, lineOf(entry));
  const linked = inTimeline && panelFor(entry) ? panelLink("a", entry, words) : words;
  return [
    icon(SYMBOLS.get(entry.type) ?? SYMBOLS.get(entry.type.split(".")[0]) ?? "event"),
    h(
      "p.entry-main",
      null,
      h("bdi.sender", null, entry.sender.replace(/^@foxroom$/, "Foxroom")),
      " ",
      entry.type === "ack" && typeof entry.target === "string" ? acknowledgement(entry, target) : linked,
      " ",
      entry.superseded && [tag("Lost a race", "red"), ` ${entry.superseded} `],
      (inTimeline ? clockTime : dateAndTime)(entry.at),
    ),
  ];
}

/** Enter on the entry does the same, so it is no stop for Tab. */
function panelLink(selector, entry, ...children) {
  return h(selector, { href: beside(panelFor(entry)), tabindex: -1, onclick: (event) => open(entry, event) }, children);
}

function tags(entry, settled) {
  return [
    priorityTag(entry.priority),
    entry.markers?.map((marker) => tag(label(marker.toLowerCase()), MARKER_TONES[marker])),
    entry.kind && tag(label(entry.kind)),
    entry.stream && tag(`#${entry.stream}`),
    settled
      ? tag("Settled", "green", "It has been answered, acknowledged or resolved")
      : [entry.reply_expected && tag("Reply expected", "blue"), entry.ack_required && tag("Ack required", "blue")],
    entry.paused && tag("Woke no agent", "amber", "The loop guard holds agents' messages until a person posts"),
    entry.task && panelLink("a.tag", { task: entry.task }, "Task"),
  ];
}
