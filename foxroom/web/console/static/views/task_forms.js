// The forms that add a task or a story, and that edit one.
import { shortened } from "../lib/text.js";
import { load } from "../model/loading.js";
import { announce, report } from "../model/notices.js";
import { addressOf } from "../model/route.js";
import { state } from "../model/state.js";
import { openDialog } from "./dialog.js";
import { memberField } from "./fields.js";

const PRIORITIES = [
  ["1", "1 Urgent"],
  ["2", "2 High"],
  ["3", "3 Normal"],
  ["4", "4 Low"],
  ["5", "5 Lowest"],
];

/** On the board of an epic or of a label, the new task belongs there. */
export async function addTask() {
  const { room, epic, label } = state.route;
  try {
    const milestone = epic && (await choresOf(room, epic));
    openNewTask("Add a task", { milestone, labels: label?.split(",") });
  } catch (error) {
    report(error);
  }
}

export function addSubtask({ id, milestone }) {
  openNewTask("Add a subtask", { parent: id, milestone: milestone ?? "none" });
}

export function addStory(milestone) {
  const { room } = state.route;
  const fields = [
    ...describing({}),
    memberField({ name: "owner", label: "Owner", required: false }),
    { name: "propose", label: "Only propose it", type: "checkbox" },
  ];
  async function submit(values, key) {
    announceNew("story", await state.source.addStory(room, { ...values, milestone: milestone.id }, key));
  }
  openDialog({
    id: `story in ${milestone.id}`,
    title: "Add a story",
    about: milestone.title,
    verb: "Add",
    fields,
    submit,
  });
}

export function editTask(task) {
  const { room } = state.route;
  const fields = [...describing(task), ...placing(room, task, task.epic ? [] : [["", "None"]])];
  const submit = (changes, key) => state.source.act(room, task.id, "edit", asAnEdit(changes), key);
  openDialog({ id: `edit ${task.id}`, title: "Edit", verb: "Save", edits: true, fields, submit });
}

function openNewTask(title, given) {
  const { room } = state.route;
  const unplaced = [
    ["", "Chores of the newest open epic, if any"],
    ["none", "None"],
  ];
  const fields = [...describing(given), ...placing(room, given, unplaced)];
  const submit = async (values, key) => announceNew("task", await state.source.addTask(room, values, key));
  openDialog({ id: `task under ${given.parent ?? "none"}`, title, verb: "Add", fields, submit });
}

function announceNew(kind, { id, room }) {
  const view = state.route.room === room ? state.route : { room, view: "board" };
  const href = addressOf({ ...view, entry: null, thread: null, at: null, task: id });
  announce(`The ${kind} is added.`, { text: "Open it", href });
}

function describing({ id, title, description, priority = 3, labels, criteria, depends_on }) {
  return [
    { name: "title", label: "Title", required: true, value: title },
    { name: "description", label: "Description", type: "long", value: description },
    { name: "criteria", label: "Done when", type: "lines", hint: "One criterion on each line", value: criteria },
    { name: "priority", label: "Priority", type: "number", options: PRIORITIES, value: priority, short: true },
    { name: "labels", label: "Labels", type: "words", hint: "api, flaky", value: labels, short: true },
    { name: "depends_on", label: "Depends on", type: "tasks", value: depends_on, except: id },
  ];
}

function placing(room, task, unplaced) {
  const options = () => [...unplaced, ...milestonesFor(room, task)];
  return [
    { name: "parent", label: "Part of", type: "task", value: task.parent, except: task.id },
    { name: "milestone", label: "Milestone", options, value: task.milestone },
  ];
}

/** Those that still take work, and the task's own. A story stays within its epic. */
function milestonesFor(room, task) {
  const epics = (load("epics", room).data ?? []).filter(({ id }) => !task.epic || id === task.epic);
  return epics.flatMap((epic) =>
    epic.milestones
      .filter((milestone) => takesWork(epic, milestone) || milestone.id === task.milestone)
      .map(({ id, title }) => [id, `${shortened(epic.title, 30)}: ${shortened(title, 40)}`]),
  );
}

export function takesWork(epic, milestone) {
  return epic.status !== "closed" && milestone.status !== "passed";
}

async function choresOf(room, id) {
  const { milestones } = await state.source.epic(room, id);
  return (milestones.find(({ chores }) => chores) ?? milestones.at(-1))?.id;
}

/** The API adds to a list and removes from it. Criteria are replaced whole, since their order counts. */
function asAnEdit(changes) {
  const { seen, criteria } = changes;
  const edit = { ...changes, remove_criteria: criteria && seen.criteria };
  for (const name of ["labels", "depends_on"].filter((name) => name in changes)) {
    edit[name] = changes[name].filter((item) => !seen[name].includes(item));
    edit[`remove_${name}`] = seen[name].filter((item) => !changes[name].includes(item));
  }
  return edit;
}
