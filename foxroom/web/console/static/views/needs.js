// "Needs you", as a view and at a glance. It is one list for all rooms.
import { h } from "../lib/dom.js";
import { shortened } from "../lib/text.js";
import { load } from "../model/loading.js";
import { needs, roomStatus } from "../model/room.js";
import { addressOf } from "../model/route.js";
import { state } from "../model/state.js";
import { addressOfNeed, kindTag, needRow, textOf } from "./need_rows.js";
import { empty, loaded, page } from "./parts.js";

const AT_A_GLANCE = 4;

export function needsPage() {
  const show = (rows) =>
    rows.length
      ? h("ul.rows", null, rows.map(needRow))
      : empty("check", "Nothing needs you", "Approvals, requests and work that has stalled will show here.");
  return page("Needs you", null, shiftLine(), loaded(load("needs"), show));
}

export function needsAtAGlance() {
  const items = needs();
  const brief = (need) =>
    h(
      "li",
      { key: need.id },
      h(
        "a.brief",
        { href: addressOfNeed(need) },
        h("span.tags", null, kindTag(need), h("bdi.muted", null, need.member)),
        h("span.brief-text", { dir: "auto" }, shortened(textOf(need), 140)),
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
