// A task's details, actions and history.
import { h } from "../lib/dom.js";
import { prose } from "../lib/markdown.js";
import { label } from "../lib/text.js";
import { fromNow } from "../lib/time.js";
import { load } from "../model/loading.js";
import { canWrite } from "../model/room.js";
import { beside } from "../model/route.js";
import { state } from "../model/state.js";
import { entryView } from "./entry.js";
import { panel } from "./panel.js";
import { button, loaded, priorityTag, tag } from "./parts.js";
import { actOn, nameOf } from "./task_actions.js";

const TONES = {
  in_progress: "blue",
  blocked: "red",
  completed: "green",
  done: "green",
  passed: "green",
  validated: "green",
  in_review: "amber",
};
const FOREMOST = ["claim", "complete", "unblock"];

export function stateTag(status) {
  return tag(label(status), TONES[status]);
}

export function taskTags(task) {
  return [
    task.type === "story" && tag("Story", "accent"),
    priorityTag(task.priority),
    task.stale && tag("Stale", "amber", "Its owner has given no heartbeat for a long time"),
    task.unmerged && tag("Unmerged", "amber"),
    task.draft && tag("Draft", "amber"),
    task.waiting_for?.length > 0 && tag(`Waits for ${task.waiting_for.length}`, "amber"),
    task.labels?.map((name) => tag(name)),
  ];
}

export function taskPanel(id) {
  return panel(
    `task ${id}`,
    "Task",
    h(
      "div.panel-body.entries",
      { tabindex: 0, role: "group", "aria-label": "Details" },
      loaded(load("task", state.route.room, id), details),
    ),
  );
}

function details(task) {
  const actions = (canWrite() && load("actions", state.route.room, task.id).data) || [];
  const control = (action) =>
    button(nameOf(action), () => actOn(task, action), { class: FOREMOST.includes(action) && "primary" });
  return [
    h(
      "div.details",
      null,
      h("h3", { dir: "auto" }, task.title),
      h("div.tags", null, stateTag(task.status), taskTags(task)),
      actions.length > 0 &&
        h(
          "div.controls",
          { role: "group", "aria-label": "Actions" },
          actions.toSorted((one, other) => FOREMOST.includes(other) - FOREMOST.includes(one)).map(control),
        ),
      task.description && prose(task.description, task.tree),
      h(
        "dl",
        null,
        facts(task).map(
          ([name, value]) =>
            value && value.length !== 0 && [h("dt", { key: name }, name), h("dd", { key: name }, value)],
        ),
      ),
    ),
    h("p.divider", null, "History"),
    task.history.map((entry) => entryView(entry)),
  ];
}

function facts(task) {
  const link = (id) => h("a.id", { href: beside({ task: id }) }, id);
  const each = (items, show = (item) => item) => items?.map((item) => h("p", null, show(item)));
  return [
    ["Blocked by", task.blocked_reason],
    ["Owner", task.owner],
    ["Assignee", task.assignee],
    ["Done when", each(task.criteria)],
    ["Part of", task.parent && link(task.parent)],
    ["Depends on", each(task.depends_on, link)],
    ["Branch", task.branch && h("code", null, task.branch)],
    ["Commits", each(task.commits, ({ id, subject }) => [h("code", null, id.slice(0, 8)), ` ${subject}`])],
    ["Notes", task.notes],
    ["Added", task.created_at && [fromNow(task.created_at), task.author && ` by ${task.author}`]],
    ["Heartbeat", task.heartbeat_at && fromNow(task.heartbeat_at)],
    ["Imported as", task.old_id],
    ["Id", h("code", null, task.id)],
  ];
}
