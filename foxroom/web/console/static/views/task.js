// A task's details, actions and history.
import { h } from "../lib/dom.js";
import { prose } from "../lib/markdown.js";
import { fromNow } from "../lib/time.js";
import { load } from "../model/loading.js";
import { watchRequests } from "../model/requests.js";
import { canWrite } from "../model/room.js";
import { addressOf } from "../model/route.js";
import { state } from "../model/state.js";
import { entryView } from "./entry.js";
import { panel, showTheSought } from "./panel.js";
import { bullets, button, factList, loaded } from "./parts.js";
import { offersFor } from "./task_actions.js";
import { taskCode } from "./task_code.js";
import { addSubtask, takesWork } from "./task_forms.js";
import { taskLinks } from "./task_links.js";
import { stateTag, taskTags } from "./task_tags.js";

const FOREMOST = ["accept", "approve", "claim", "validate", "complete", "unblock"];

export function taskPanel(id) {
  const task = load("task", state.route.room, id);
  return panel(
    `task ${id}`,
    task.data?.type === "story" ? "Story" : "Task",
    h(
      "div.panel-body.entries",
      { tabindex: 0, role: "group", "aria-label": "Details", updating: (list) => () => showTheSought(list) },
      loaded(task, details),
    ),
  );
}

function details(task) {
  const { room, at } = state.route;
  const home = homeOf(task);
  watchRequests(task.history);
  return [
    h(
      "div.details",
      null,
      h("h3", { dir: "auto" }, task.title),
      h("div.tags", null, stateTag(task.status), taskTags(task)),
      canWrite() && controls(task, home),
      task.description && prose(task.description, task.tree),
      factList(facts(task, home)),
      taskCode(task),
    ),
    h("p.divider", null, "History", at && h("a", { href: addressOf({ room, entry: at }) }, "Show in the timeline")),
    task.history.map((entry) => entryView(entry, { sought: entry.id === at })),
  ];
}

/** The task's epic and milestone, once they are loaded. */
function homeOf(task) {
  for (const epic of (task.milestone && load("epics", state.route.room).data) || []) {
    const milestone = epic.milestones.find(({ id }) => id === task.milestone);
    if (milestone) return { epic, milestone };
  }
  return null;
}

function controls(task, home) {
  const possible = load("possible", state.route.room, task.id, task.type).data;
  if (!possible) return null;
  const isForemost = ({ action }) => FOREMOST.includes(action);
  const offers = offersFor(task, possible).toSorted((one, other) => isForemost(other) - isForemost(one));
  const takesSubtasks = !task.closed_at && (!home || takesWork(home.epic, home.milestone));
  return h(
    "div.controls",
    { role: "group", "aria-label": "Actions" },
    offers.map((offer) => button(offer.name, offer.run, { class: isForemost(offer) && "primary" })),
    takesSubtasks && button("Add a subtask", () => addSubtask(task)),
  );
}

function facts(task, home) {
  const commit = ({ id, subject }) => h("p", null, h("code", null, id.slice(0, 8)), ` ${subject}`);
  return [
    ["Blocked by", task.blocked_reason],
    ["Owner", task.owner],
    ["Assignee", task.assignee],
    ["Done when", bullets(task.criteria)],
    ["Milestone", home && linkTo(home)],
    ["Part of", task.parent && taskLinks([task.parent])],
    ["Subtasks", taskLinks(task.subtasks)],
    ["Depends on", taskLinks(task.depends_on)],
    ["Needed by", taskLinks(task.needed_by)],
    ["Branch", task.branch && h("code", null, task.branch)],
    ["Commits", task.commits?.map(commit)],
    ["Notes", task.notes],
    ["Added", task.created_at && [fromNow(task.created_at), task.author && ` by ${task.author}`]],
    ["Heartbeat", task.heartbeat_at && fromNow(task.heartbeat_at)],
    ["Imported as", task.old_id],
    ["Id", h("code", null, task.id)],
  ];
}

function linkTo({ epic, milestone }) {
  const href = addressOf({ room: state.route.room, view: "epics", epic: epic.id });
  return h("a.more", { href, dir: "auto" }, `${epic.title}: ${milestone.title}`);
}
