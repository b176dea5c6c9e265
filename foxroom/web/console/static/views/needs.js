// "Needs you", as a view and at a glance.
import { h } from "../lib/dom.js";
import { shortened } from "../lib/text.js";
import { fromNow } from "../lib/time.js";
import { load } from "../model/loading.js";
import { canWrite, roomStatus } from "../model/room.js";
import { addressOf, go } from "../model/route.js";
import { state } from "../model/state.js";
import { bodyOf } from "./entry.js";
import { needs } from "./need_items.js";
import { button, copy, empty, iconButton, loaded, page, priorityTag, tag } from "./parts.js";

const AT_A_GLANCE = 4;

export function needsPage() {
  const { room } = state.route;
  const groups = (items) =>
    [...Map.groupBy(items, ({ group }) => group)].map(([name, members]) =>
      h("section.group", { key: name, "aria-label": name }, h("h3", null, name), h("ul.rows", null, members.map(row))),
    );
  const show = () =>
    needs().length
      ? [groups(needs()), roomStatus().more_stale && h("p.muted", null, "More is stale. It shows as this is settled.")]
      : empty("check", "Nothing needs you", "Requests, stale work and lost races will show here.");
  return page(
    "Needs you",
    null,
    shiftLine(),
    loaded(load("status", room), () => loaded(load("inbox", room), show)),
  );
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
    shiftLine(),
    items.length ? h("ul", null, items.slice(0, AT_A_GLANCE).map(brief)) : h("p.muted", null, "Nothing for now."),
  );
}

function shiftLine() {
  return roomStatus()?.shift && h("p.shift", null, roomStatus().shift);
}

function row({ id, tag: reason, who, at, text, entry, address, actions, command }) {
  return h(
    "li.row.need",
    { key: id, tabindex: -1 },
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
