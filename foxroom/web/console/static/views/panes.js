// What each member's pane shows. Nothing can be typed into one from here.
import { h } from "../lib/dom.js";
import { followingTheEnd } from "../lib/scrolling.js";
import { load } from "../model/loading.js";
import { addressOf } from "../model/route.js";
import { state } from "../model/state.js";
import { hasPane, presenceOf } from "./members.js";
import { avatar, empty, failure, loaded, page } from "./parts.js";

export function panesPage() {
  const { room, member: only } = state.route;
  function show(members) {
    const shown = members.filter((member) => hasPane(member) && (!only || member.id === only));
    if (!shown.length)
      return empty("panes", "No pane to show", "Agents that foxroom up starts on this machine will show here.");
    return h("div.panes", { class: only && "one" }, shown.map(pane));
  }
  return page(
    "Panes",
    only && h("a.button", { href: addressOf({ room, view: "panes" }) }, "All panes"),
    loaded(load("members", room), show),
  );
}

function pane(member) {
  const { room } = state.route;
  const { mux_backend, mux_pane_id, health } = member.delivery_binding;
  const screen = health === "dead" ? { data: { lines: ["This pane has closed."] } } : load("screen", room, member.id);
  const text = ({ lines }) =>
    h(
      "pre.screen",
      { tabindex: 0, role: "group", "aria-label": "Screen", updating: followingTheEnd },
      lines.join("\n").trimEnd(),
    );
  return h(
    "section.pane",
    { key: member.id, "aria-label": `Pane of ${member.id}` },
    h(
      "header",
      null,
      avatar(member.id),
      h("a.sender", { href: addressOf({ room, view: "panes", member: member.id }) }, member.id),
      h("span.muted", null, [mux_backend, mux_pane_id].filter(Boolean).join(" ")),
      presenceOf(member),
    ),
    screen.error ? failure(screen.error) : loaded(screen, text),
  );
}
