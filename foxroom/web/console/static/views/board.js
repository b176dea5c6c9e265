// A column for each status. Dragging a card is a short cut for the action that would put it there.
import { h } from "../lib/dom.js";
import { label, shortened } from "../lib/text.js";
import { load } from "../model/loading.js";
import { canWrite } from "../model/room.js";
import { addressOf, beside, go } from "../model/route.js";
import { changed, state } from "../model/state.js";
import { avatar, button, loaded, page } from "./parts.js";
import { actOn, addTask, nameOf } from "./task_actions.js";
import { stateTag, taskTags } from "./task.js";

const AT_FIRST = 50;
const MOST_LISTED = 1000;
const LEADING_TO = {
  pending: ["reopen", "abandon", "reclaim"],
  in_progress: ["claim", "unblock"],
  blocked: ["block"],
  completed: ["complete"],
  canceled: ["cancel"],
};
let dragged = null;

export function board() {
  const { room, epic = null, all = null } = state.route;
  const columns = load(
    "board",
    room,
    epic,
    all ? (state.source.live ? MOST_LISTED : Number.MAX_SAFE_INTEGER) : AT_FIRST,
  );
  const controls = [
    epicChoice(room, epic),
    canWrite() && button("Add a task", addTask, { symbol: "add", class: "primary" }),
  ];
  return page(
    "Board",
    controls,
    loaded(columns, (data) => h("div.board", null, data.map(column))),
  );
}

function epicChoice(room, chosen) {
  const epics = load("epics", room).data ?? [];
  const onchange = (event) => go(addressOf({ room, view: "board", epic: event.target.value }));
  const options = [{ id: "", title: "All work" }, ...epics].map(({ id, title }) =>
    h("option", { key: id, value: id }, shortened(title, 40)),
  );
  return epics.length > 0 && h("select", { "aria-label": "Epic", value: chosen ?? "", onchange }, options);
}

function column({ id, count, tasks }) {
  const more = count - tasks.length;
  return h(
    "section.column",
    {
      key: id,
      class: `${id} ${count ? "" : "vacant"}`,
      "aria-label": label(id),
      ondragover: (event) => dragged && dragged.from !== id && event.preventDefault(),
      ondrop: (event) => (event.preventDefault(), move(dragged.task, id)),
    },
    h("h3", null, label(id), h("span.count", null, count)),
    h(
      "ul.cards",
      null,
      tasks.map((task) => card(task, id)),
    ),
    more > 0 &&
      (state.route.all
        ? h("p.muted", null, `${more} more`)
        : h("a.more", { href: addressOf({ ...state.route, all: "yes" }) }, `Show ${more} more`)),
  );
}

function card(task, from) {
  const holder = task.owner ?? task.assignee;
  const props = {
    href: beside({ task: task.id }),
    "data-id": task.id,
    "aria-current": task.id === state.route.task || null,
    draggable: String(canWrite()),
    ondragstart: () => (dragged = { task, from }),
    ondragend: () => (dragged = null),
  };
  return h(
    "li",
    { key: task.id },
    h(
      "a.card",
      props,
      h("span.card-title", { dir: "auto" }, task.title || "Untitled"),
      task.blocked_reason && h("span.card-reason", { dir: "auto" }, task.blocked_reason),
      h("span.tags", null, task.status !== from && stateTag(task.status), taskTags(task)),
      holder && h("span.holder", null, avatar(holder), h("bdi", null, task.owner ? holder : `for ${holder}`)),
    ),
  );
}

async function move(task, status) {
  try {
    const fitting = await state.source.actions(state.route.room, task.id);
    const action = LEADING_TO[status].find((one) => fitting.includes(one));
    if (action) actOn(task, action);
    else changed({ notice: refusal(task, status, fitting) });
  } catch (error) {
    changed({ notice: error });
  }
}

function refusal({ title, status }, target, fitting) {
  const error = new Error(`You cannot move "${shortened(title, 60)}" from ${label(status)} to ${label(target)}.`);
  const hint = fitting.length > 0 && `Open it for what fits: ${fitting.map(nameOf).join(", ")}.`;
  return Object.assign(error, { hint });
}
