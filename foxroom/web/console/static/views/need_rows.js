// A row of what needs you, or of the landing queue. The server says what can be done about it.
import { h } from "../lib/dom.js";
import { label, sameName } from "../lib/text.js";
import { fromNow } from "../lib/time.js";
import { announce } from "../model/notices.js";
import { roomMembers } from "../model/room.js";
import { addressOf, beside, go, panelFor } from "../model/route.js";
import { state } from "../model/state.js";
import { openDialog } from "./dialog.js";
import { bodyOf, lineOf } from "./entry.js";
import { hasPane } from "./members.js";
import { attempt, button, copy, iconButton, priorityTag, tag } from "./parts.js";

const NAMES = { ack: "Acknowledge", claimed: "Stale", queue: "To land", twice: "Runs twice" };
const TONES = { reply: "blue", ack: "blue", interview: "blue", review: "blue", queue: "blue", unread: null };
const RED = ["lost_race", "conflict", "blocked", "base", "gone", "lost", "returned"];

export function kindTag({ kind }) {
  return tag(NAMES[kind] ?? label(kind), kind in TONES ? TONES[kind] : RED.includes(kind) ? "red" : "amber");
}

export function textOf({ entry, text }) {
  return entry?.type === "message" ? [entry.subject, lineOf(entry)].filter(Boolean).join(": ") : text;
}

/** Where the row is seen with all that belongs to it. */
export function addressOfNeed({ room, kind, entry, task, member }) {
  const panel = entry ? panelFor(entry) : task && { task: task.id };
  if (entry?.type === "epic.asked") return addressOf({ room, view: "epics", epic: entry.epic });
  if (panel) return room === state.route.room ? beside(panel) : addressOf({ room, view: "needs", ...panel });
  if (entry) return addressOf({ room, entry: entry.id });
  if (kind === "milestone") return addressOf({ room, view: "epics" });
  if (!member) return addressOf({ room, view: kind === "base" ? "code" : "timeline" });
  const isPaneless =
    room === state.route.room && !roomMembers().some((one) => sameName(one.id, member) && hasPane(one));
  return addressOf(isPaneless ? { room, view: "members" } : { room, view: "panes", member });
}

export function needRow(need) {
  const { room, kind, target, member, since, text, entry, command, remedies } = need;
  const elsewhere = room !== state.route.room && tag(room);
  return h(
    "li.row.need",
    { key: `${room} ${kind} ${target} ${member}`, tabindex: -1 },
    h(
      "div.row-main",
      null,
      h(
        "header",
        null,
        kindTag(need),
        elsewhere,
        priorityTag(entry?.priority),
        h("bdi.sender", null, member),
        since && fromNow(since),
      ),
      entry?.type === "message" ? bodyOf(entry) : h("p.as-typed", { dir: "auto" }, text),
      !remedies.length && commandLine(command),
    ),
    h(
      "div.controls",
      null,
      remedies.map((remedy) => button(remedy.label, () => use(remedy, need), { key: `${need.id} ${remedy.name}` })),
      button("Open", () => go(addressOfNeed(need))),
    ),
  );
}

function commandLine(command) {
  return h(
    "p.command",
    null,
    h("code", null, command),
    iconButton("copy", "Copy the command", () => copy(command)),
  );
}

function use({ name, label: title, asks }, need) {
  async function submit(fields, key) {
    announce((await state.source.settle(need.id, { ...fields, remedy: name }, key)).text);
  }
  if (!asks) return attempt(() => submit({}));
  const fields = [{ name: "text", label: asks, type: "long", required: true }];
  return openDialog({ id: `${name} ${need.target}`, title, about: textOf(need), fields, submit });
}
