// Each agent with its task and its code, the landing queue, and the conflicts.
import { h } from "../lib/dom.js";
import { counted, label } from "../lib/text.js";
import { load } from "../model/loading.js";
import { canWrite } from "../model/room.js";
import { addressOf, beside } from "../model/route.js";
import { state } from "../model/state.js";
import { announce } from "../model/notices.js";
import { needRow } from "./need_rows.js";
import { attempt, avatar, button, loaded, page, tag } from "./parts.js";

export function codePage() {
  const work = load("work", state.route.room);
  const show = ({ agents, queue, conflicts, base }) => [
    group("Agents", agents.map(agentRow), "No agent is in this room."),
    group(base ? `Landing queue, for ${base}` : "Landing queue", queue.map(needRow), "Nothing waits to land."),
    group("Conflicts", conflicts.map(conflictRow), "All of it would merge."),
  ];
  const mayLand = canWrite() && work.data?.queue.length > 0;
  return page("Code", mayLand && button("Land all", () => attempt(landAll)), loaded(work, show));
}

async function landAll() {
  const landings = await state.source.land(state.route.room);
  announce(landings.map(({ title, outcome }) => `${title}: ${outcome}.`).join(" ") || "Nothing waits to land.");
}

function group(name, rows, ifNone) {
  const content = rows.length ? h("ul.rows", null, rows) : h("p.muted", null, ifNone);
  return h("section.group", { key: name, "aria-label": name }, h("h3", null, name), content);
}

function agentRow({ id, role, state: doing, task, branch, ahead, behind, uncommitted, conflicts, turns, show }) {
  const facts = [
    ahead !== null && `${ahead} ahead, ${behind} behind`,
    uncommitted > 0 && counted(uncommitted, "uncommitted file"),
    counted(turns, "turn"),
  ];
  return h(
    "li.row",
    { key: id },
    avatar(id),
    h(
      "div.row-main",
      null,
      h(
        "header",
        null,
        h("bdi.sender", null, id),
        role && tag(role),
        h("span.presence", { class: doing }, label(doing)),
        conflicts.length > 0 && tag(`Conflicts with ${conflicts.join(", ")}`, "red"),
      ),
      task && h("a.more", { href: beside({ task: task.id }), dir: "auto" }, task.title),
      h("p.muted", null, branch && [h("code", null, branch), " "], facts.filter(Boolean).join(" · ")),
    ),
    show && h("a.button", { href: addressOf({ room: state.route.room, view: "panes", member: id }) }, "Pane"),
  );
}

function conflictRow({ branches, members, files }) {
  const sides = branches.map((branch, side) => (members[side] ? `${members[side]} (${branch})` : branch));
  return h(
    "li.row",
    { key: branches.join(" ") },
    h(
      "div.row-main",
      null,
      h("p", null, sides.join(" and ")),
      h(
        "p.muted",
        null,
        files.map((file) => [h("code", null, file), " "]),
      ),
    ),
  );
}
