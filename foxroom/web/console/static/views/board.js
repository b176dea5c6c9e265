// A column for each status. Dragging a card is a short cut for the action that would put it there.
import { h } from "../lib/dom.js";
import { label, shortened } from "../lib/text.js";
import { load } from "../model/loading.js";
import { report } from "../model/notices.js";
import { canWrite } from "../model/room.js";
import { addressOf, beside } from "../model/route.js";
import { state } from "../model/state.js";
import { chosenFilters, filterBar } from "./board_filters.js";
import { avatar, button, loaded, page } from "./parts.js";
import { offersFor } from "./task_actions.js";
import { addTask } from "./task_forms.js";
import { stateTag, taskTags } from "./task_tags.js";

const AT_FIRST = 50;
const MOST_LISTED = 1000;
const LEADING_TO = {
  pending: ["reopen", "abandon", "reclaim"],
  in_progress: ["claim", "unblock", "resume"],
  blocked: ["block", "hold", "reject"],
  completed: ["validate", "complete"],
  canceled: ["cancel"],
};
let dragged = null;

export function board() {
  const { room, epic, all } = state.route;
  const most = state.source.live ? MOST_LISTED : Number.MAX_SAFE_INTEGER;
  const columns = load("board", room, chosenFilters(), all ? most : AT_FIRST);
  const isClosed = load("epics", room).data?.some(({ id, status }) => id === epic && status === "closed");
  return page(
    "Board",
    canWrite() && !isClosed && button("Add a task", addTask, { symbol: "add", class: "primary" }),
    filterBar(columns.data?.flatMap(({ tasks }) => tasks) ?? []),
    loaded(columns, (data) => h("div.board", null, data.map(column))),
  );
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
    const offers = offersFor(task, await state.source.possible(state.route.room, task.id, task.type));
    const [fitting] = LEADING_TO[status].flatMap((wanted) => offers.filter(({ action }) => action === wanted));
    if (fitting) fitting.run();
    else report(refusal(task, status, offers));
  } catch (error) {
    report(error);
  }
}

function refusal({ title, status }, target, offers) {
  return {
    message: `You cannot move "${shortened(title, 60)}" from ${label(status)} to ${label(target)}.`,
    hint: offers.length > 0 && `Open it for what fits: ${offers.map(({ name }) => name).join(", ")}.`,
  };
}
