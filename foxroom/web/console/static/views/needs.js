// What waits for the reader, and what has stalled for anyone, each with what settles it.
import { h } from "../lib/dom.js";
import { shortened } from "../lib/text.js";
import { fromNow } from "../lib/time.js";
import { load } from "../model/loading.js";
import { canWrite, coordinates, roomStatus } from "../model/room.js";
import { addressOf, beside, go, panelFor } from "../model/route.js";
import { state } from "../model/state.js";
import { bodyOf, lineOf } from "./entry.js";
import { button, attempt, copy, empty, iconButton, loaded, page, priorityTag, tag } from "./parts.js";
import { actOn } from "./task_actions.js";

const REASONS = {
  reply: ["Reply", "blue"],
  ack: ["Acknowledge", "blue"],
  assigned: ["Assigned to you", "accent"],
  lost_race: ["Lost race", "red"],
  unread: ["Unread", null],
};
const AT_A_GLANCE = 4;

/** `{id, group, tag, who, at, text, address, actions}` for each, the most pressing first. */
export function needs() {
  const status = roomStatus();
  const inbox = load("inbox", state.route.room).data ?? [];
  const all = [...(status ? heldUp(status) : []), ...inbox.map(fromInbox), ...(status ? stalled(status) : [])];
  return all.filter(({ id }, place) => all.findIndex((other) => other.id === id) === place);
}

export function needsPage() {
  const groups = (items) =>
    [...Map.groupBy(items, ({ group }) => group)].map(([name, members]) =>
      h("section.group", { key: name, "aria-label": name }, h("h3", null, name), h("ul.rows", null, members.map(row))),
    );
  const show = () =>
    needs().length
      ? groups(needs())
      : empty("check", "Nothing needs you", "Requests, stale work and lost races will show here.");
  return page("Needs you", null, loaded(load("status", state.route.room), show));
}

export function needsAtAGlance() {
  const items = needs();
  const brief = ({ id, tag: reason, who, text, address }) =>
    h(
      "li",
      { key: id },
      h(
        "a.brief",
        { href: address },
        h("span.tags", null, tag(...reason), h("bdi.muted", null, who)),
        h("span.brief-text", { dir: "auto" }, shortened(text, 140)),
      ),
    );
  return h(
    "section",
    { "aria-label": "Needs you" },
    h(
      "h2",
      null,
      "Needs you",
      items.length > AT_A_GLANCE &&
        h("a", { href: addressOf({ room: state.route.room, view: "needs" }) }, `All ${items.length}`),
    ),
    items.length ? h("ul", null, items.slice(0, AT_A_GLANCE).map(brief)) : h("p.muted", null, "Nothing for now."),
  );
}

function row({ id, tag: reason, who, at, text, entry, address, actions, command }) {
  return h(
    "li.row",
    { key: id },
    h(
      "div.row-main",
      null,
      h("header", null, tag(...reason), priorityTag(entry?.priority), h("bdi.sender", null, who), at && fromNow(at)),
      entry?.type === "message" ? bodyOf(entry) : h("p", { dir: "auto" }, text),
      command &&
        h(
          "p.command",
          null,
          h("code", null, command),
          iconButton("copy", "Copy the command", () => copy(command)),
        ),
    ),
    h(
      "div.controls",
      null,
      canWrite() && actions,
      button(entry?.type === "message" && canWrite() ? "Reply" : "Open", () => go(address)),
    ),
  );
}

function settling(text, method, argument) {
  const { room } = state.route;
  return button(text, () => attempt(() => state.source[method](room, argument), "Done."));
}

function reclaiming(task) {
  return button("Reclaim", () => actOn(task, "reclaim"));
}

function fromInbox(entry) {
  const reason = Object.keys(REASONS).find((name) => entry.needs.includes(name)) ?? "unread";
  const actions = {
    assigned: () => button("Claim", () => actOn({ id: entry.task }, "claim")),
    unread: () => settling("Mark read", "markRead", { ids: [entry.id] }),
  };
  return {
    ...ofEntry(entry),
    group: "Inbox",
    tag: REASONS[reason],
    actions: actions[reason]?.() ?? settling("Acknowledge", "ack", entry.id),
  };
}

function ofEntry(entry) {
  const text =
    [entry.subject, lineOf(entry)].filter(Boolean).join(": ") + (entry.superseded ? `, but ${entry.superseded}` : "");
  const address = panelFor(entry) ? beside(panelFor(entry)) : addressOf({ room: entry.room, entry: entry.id });
  return { id: entry.id, who: entry.sender, at: entry.at, text, entry, address };
}

function heldUp({ id: room, members, paused }) {
  const group = "Held up";
  const waiting = members.filter(
    ({ activity, delivery_binding }) => activity === "waiting" && delivery_binding?.health !== "dead",
  );
  const guard = {
    id: "guard",
    group,
    tag: ["Paused", "amber"],
    text: "Agents wake each other no more until a person posts.",
    address: addressOf({ room }),
  };
  return [
    ...waiting.map(({ id }) => ({
      id: `approval ${id}`,
      group,
      tag: ["Approval", "amber"],
      who: id,
      text: "Waits for approval in its pane.",
      address: addressOf({ room, view: "panes", member: id }),
    })),
    ...(paused ? [guard] : []),
  ];
}

function stalled({ id: room, stale, lost_races, overlaps, blocked }) {
  const fromStall = ({ id, kind, member, since, cause, fix }) => {
    const isTask = kind === "claimed" || kind === "assigned";
    const action = isTask ? reclaiming({ id, title: cause }) : settling("Resolve", "resolve", id);
    const address = beside(isTask ? { task: id } : { thread: id });
    return {
      id,
      group: "Stale work",
      tag: ["Stale", "amber"],
      who: member,
      at: since,
      text: cause,
      address,
      actions: coordinates() && action,
      command: !coordinates() && fix,
    };
  };
  const fromRace = (entry) => ({
    ...ofEntry(entry),
    group: "Lost races",
    tag: REASONS.lost_race,
    actions: coordinates() && settling("Resolve", "resolve", entry.id),
  });
  const fromOverlap = ({ winner, loser, globs }) => ({
    id: `overlap ${winner.id} ${loser.id}`,
    group: "Lost races",
    tag: ["Overlap", "red"],
    who: loser.holder,
    text: `Reserved ${globs.join(" ")}, but ${winner.holder} had ${winner.globs.join(" ")} first.`,
    address: addressOf({ room, view: "members" }),
  });
  const fromBlocked = (task) => ({
    id: task.id,
    group: "Blocked",
    tag: ["Blocked", "red"],
    who: task.owner,
    at: task.updated_at,
    text: [task.title, task.blocked_reason].filter(Boolean).join(": "),
    address: beside({ task: task.id }),
    actions: coordinates() && reclaiming(task),
  });
  return [
    ...stale.map(fromStall),
    ...lost_races.map(fromRace),
    ...overlaps.map(fromOverlap),
    ...blocked.map(fromBlocked),
  ];
}
