// What waits for the reader, and what has stalled for anyone, each with what settles it.
import { load } from "../model/loading.js";
import { coordinates, roomMembers, roomStatus } from "../model/room.js";
import { addressOf, beside, panelFor } from "../model/route.js";
import { state } from "../model/state.js";
import { lineOf } from "./entry.js";
import { answerButton } from "./epics.js";
import { addressOfMember, hasPane } from "./members.js";
import { attempt, button } from "./parts.js";
import { actOn } from "./task_actions.js";

const REASONS = {
  reply: ["Reply", "blue"],
  ack: ["Acknowledge", "blue"],
  assigned: ["Assigned to you", "accent"],
  lost_race: ["Lost race", "red"],
  interview: ["Interview", "blue"],
  unread: ["Unread", null],
};

/** `{id, group, tag, who, at, text, address, actions, command}` for each, the most pressing first. */
export function needs() {
  const status = roomStatus();
  const inbox = load("inbox", state.route.room).data ?? [];
  const all = [...(status ? heldUp(status) : []), ...inbox.map(fromInbox), ...(status ? stalled(status) : [])];
  return all.filter(({ id }, place) => all.findIndex((other) => other.id === id) === place);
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
    reply: () => entry.type === "epic.asked" && answerButton(entry.id, lineOf(entry)),
    interview: () => [],
    assigned: () => button("Claim", () => actOn({ id: entry.task }, "claim")),
    unread: () => settling("Mark read", "markRead", { ids: [entry.id] }),
  };
  return {
    ...ofEntry(entry),
    group: "Inbox",
    tag: REASONS[reason],
    actions: actions[reason]?.() || settling("Acknowledge", "ack", entry.id),
    command: reason === "interview" && `foxroom interview next ${entry.room}`,
  };
}

function addressFor(entry) {
  const { id, room, type, epic } = entry;
  if (type === "epic.asked") return addressOf({ room, view: "epics", epic });
  return panelFor(entry) ? beside(panelFor(entry)) : addressOf({ room, entry: id });
}

function ofEntry(entry) {
  const text =
    [entry.subject, lineOf(entry)].filter(Boolean).join(": ") + (entry.superseded ? `, but ${entry.superseded}` : "");
  return { id: entry.id, who: entry.sender, at: entry.at, text, entry, address: addressFor(entry) };
}

function heldUp({ id: room, paused }) {
  const group = "Held up";
  const waiting = roomMembers().filter(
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
    ...waiting.map((member) => ({
      id: `approval ${member.id}`,
      group,
      tag: ["Approval", "amber"],
      who: member.id,
      text: `Waits for approval in ${hasPane(member) ? "its pane" : "the terminal where it was started"}.`,
      address: addressOfMember(member),
    })),
    ...(paused ? [guard] : []),
  ];
}

function stalled({ id: room, stale, lost_races, overlaps, cycles, blocked }) {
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
  const fromCycle = ({ id, cause, fix }) => ({
    id: `cycle ${id}`,
    group: "Blocked",
    tag: ["Cycle", "red"],
    text: cause,
    address: beside({ task: id }),
    command: fix,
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
    ...cycles.map(fromCycle),
    ...blocked.map(fromBlocked),
  ];
}
