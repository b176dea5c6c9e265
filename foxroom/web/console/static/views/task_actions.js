// What each action on a task asks for. Which of them fit is for the server to say.
import { label } from "../lib/text.js";
import { roomInfo } from "../model/room.js";
import { state } from "../model/state.js";
import { filledIn, openDialog } from "./dialog.js";
import { announce, attempt } from "./parts.js";

const PRIORITIES = [
  ["1", "1 Urgent"],
  ["2", "2 High"],
  ["3", "3 Normal"],
  ["4", "4 Low"],
  ["5", "5 Lowest"],
];
const NAMES = { touch: "Heartbeat", cancel: "Cancel task" };
const reason = (required) => ({ name: "reason", label: "Reason", required });
const notes = { name: "notes", label: "Notes", type: "long" };

const FIELDS = {
  assign: () => [memberField(), notes],
  reassign: () => [memberField(), reason(false)],
  block: () => [reason(true)],
  reclaim: () => [reason(true)],
  complete: () => [notes],
  abandon: () => [reason(false)],
  cancel: () => [reason(false)],
  reopen: () => [reason(false)],
  comment: () => [{ name: "text", label: "Comment", type: "long", required: true }],
  edit: describing,
};

export function memberField() {
  const options = roomInfo().members.map(({ id }) => [id, id]);
  return { name: "to", label: "To", required: true, options: [["", "Choose a member"], ...options] };
}

export function nameOf(action) {
  return NAMES[action] ?? label(action);
}

export function actOn(task, action) {
  const { room } = state.route;
  const act = (fields) => state.source.act(room, task.id, action, fields);
  if (!FIELDS[action]) return attempt(() => act({}), "Done.");
  const submit = (values) => act(action === "edit" ? edited(task, values) : filledIn(values));
  return openDialog({
    title: nameOf(action),
    about: action !== "edit" && task.title,
    verb: action === "edit" ? "Save" : null,
    fields: FIELDS[action](task),
    submit,
  });
}

export function addTask() {
  const { room } = state.route;
  async function submit(values) {
    await state.source.addTask(room, filledIn(typed(values)));
    announce("The task is added.");
  }
  openDialog({ title: "Add a task", verb: "Add", fields: describing({}), submit });
}

function describing({ title, description, priority = 3, labels = [] }) {
  return [
    { name: "title", label: "Title", required: true, value: title },
    { name: "description", label: "Description", type: "long", value: description },
    { name: "priority", label: "Priority", options: PRIORITIES, value: String(priority) },
    { name: "labels", label: "Labels", hint: "api, flaky", value: labels.join(", ") },
  ];
}

function typed({ priority, labels, ...rest }) {
  return {
    ...rest,
    priority: Number(priority),
    labels: labels
      .split(",")
      .map((text) => text.trim())
      .filter(Boolean),
  };
}

/** Only what was changed, so that it does not undo what someone else did while the form was open. */
function edited(task, values) {
  const { labels: given, ...rest } = typed(values);
  const labels = values.labels === task.labels.join(", ") ? task.labels : given; // an imported one may have a comma
  return {
    ...Object.fromEntries(Object.entries(rest).filter(([name, value]) => value !== task[name])),
    labels: labels.filter((one) => !task.labels.includes(one)),
    remove_labels: task.labels.filter((one) => !labels.includes(one)),
  };
}
