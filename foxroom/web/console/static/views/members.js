// Who is in the room, and what each is doing.
import { h } from "../lib/dom.js";
import { counted, sameName } from "../lib/text.js";
import { fromNow } from "../lib/time.js";
import { canWrite, coordinates, memberNamed, roomInfo, roomMembers, roomStatus } from "../model/room.js";
import { addressOf } from "../model/route.js";
import { state } from "../model/state.js";
import { openDialog } from "./dialog.js";
import { avatar, button, empty, page, tag } from "./parts.js";

const PRESENCE = {
  gone: "Gone",
  exited: "Exited",
  waiting: "Waiting for approval",
  busy: "Busy",
  idle: "Idle",
  listening: "Listening",
  cadence: "Active",
  away: "Away",
};

export function presenceOf({ delivery_binding, activity, engagement, exited }) {
  if (!engagement) return null; // an exported file does not know
  const ended = delivery_binding?.health === "dead" ? "gone" : exited ? "exited" : null;
  const word = ended ?? activity ?? (engagement === "idle" ? "away" : engagement);
  return h("span.presence", { class: word }, PRESENCE[word]);
}

export function hasPane({ delivery_binding }) {
  return Boolean(delivery_binding) && delivery_binding.transport_kind !== "hooks";
}

function addressOfMember(member) {
  const { room } = state.route;
  return addressOf(hasPane(member) ? { room, view: "panes", member: member.id } : { room, view: "members" });
}

function standing(member) {
  return [sameName(member.id, roomInfo().coordinator) && "coordinator", member.role, member.kind].filter(Boolean);
}

export function membersAtAGlance() {
  const brief = (member) =>
    h(
      "li",
      { key: member.id },
      h(
        "a.member",
        { href: addressOfMember(member) },
        avatar(member.id),
        h(
          "span.member-name",
          null,
          h("bdi.sender", { title: member.id }, member.id),
          h("bdi.muted", null, standing(member)[0]),
        ),
        presenceOf(member),
      ),
    );
  return h("section", { "aria-label": "Members" }, h("h2", null, "Members"), h("ul", null, roomMembers().map(brief)));
}

export function membersPage() {
  const mayTakeOver = canWrite() && !coordinates() && (memberNamed(state.me.id) ?? state.me).kind === "person";
  const list = roomMembers().length ? h("ul.rows", null, roomMembers().map(row)) : empty("members", "Nobody is here");
  return page("Members", mayTakeOver && button("Become coordinator", takeOver), list);
}

function row(member) {
  const held =
    (state.source.live && roomStatus()?.reservations.filter(({ holder }) => sameName(holder, member.id))) || [];
  return h(
    "li.row",
    { key: member.id },
    avatar(member.id),
    h(
      "div.row-main",
      null,
      h(
        "header",
        null,
        h("bdi.sender", null, member.id),
        standing(member).map((word) => tag(word)),
        member.muted && tag("muted", "amber"),
        member.read_only && tag("read-only"),
      ),
      member.last_seen_at && h("p.muted", null, "Last seen ", fromNow(member.last_seen_at)),
      member.undelivered > 0 &&
        h(
          "p.muted",
          null,
          `${counted(member.undelivered, "message")} not delivered`,
          member.undelivered_why && `: ${member.undelivered_why}`,
        ),
      held.length > 0 &&
        h(
          "p.muted",
          null,
          "Has reserved ",
          held.flatMap(({ globs }) => globs).map((glob) => [h("code", null, glob), " "]),
        ),
    ),
    presenceOf(member),
  );
}

function takeOver() {
  const { id, coordinator } = roomInfo();
  const about = `You take over from ${coordinator ?? "nobody"}, and the room is told. The coordinator assigns and reclaims tasks, and resolves requests.`;
  const submit = (fields, key) => state.source.setCoordinator(id, { ...fields, name: state.me.id }, key);
  openDialog({ title: "Become coordinator", about, fields: [], seen: { coordinator }, submit });
}
