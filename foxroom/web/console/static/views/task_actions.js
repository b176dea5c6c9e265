// What each action on a task or a story asks for. Which of them fit is for the server to say.
import { label } from "../lib/text.js";
import { state } from "../model/state.js";
import { openDialog } from "./dialog.js";
import { memberField } from "./fields.js";
import { attempt } from "./parts.js";
import { editTask } from "./task_forms.js";

const SEEN = ["status", "owner", "assignee", "commit"];
const NAMES = { touch: "Heartbeat", submit: "Submit for review", hold: "Put on hold", propose: "Back to proposed" };
const reason = (required) => ({ name: "reason", label: "Reason", required });
const notes = { name: "notes", label: "Notes", type: "long" };
const why = { ...notes, label: "Reason", required: true };
const noCode = { name: "no_code", label: "No code to land", type: "checkbox" };

const FIELDS = {
  assign: () => [memberField(), notes],
  reassign: () => [memberField(), reason(false)],
  block: () => [reason(true)],
  reclaim: () => [reason(true)],
  complete: () => [notes, noCode],
  abandon: () => [reason(false)],
  cancel: () => [reason(false)],
  reopen: () => [reason(false)],
  comment: () => [{ name: "text", label: "Comment", type: "long", required: true }],
};
const FIELDS_OF_MOVES = {
  submit: [notes, noCode],
  complete: [notes, noCode],
  validate: [notes],
  defer: [notes],
  "send back": [why],
  reject: [why],
  hold: [why],
  block: [why],
};

/** What the reader could do to it now, each as `{action, name, run}`. */
export function offersFor(task, { actions, moves }) {
  // A lead's way to take a story from its owner is to reclaim it.
  const further = moves.filter(({ action }) => !actions.includes(action) && action !== "abandon");
  return [
    ...actions.flatMap((action) =>
      action === "review" ? verdicts(task) : { action, name: nameOf(action, task), run: () => actOn(task, action) },
    ),
    ...further.map((move) => ({ action: move.action, name: nameOfMove(move, task), run: () => moveStory(task, move) })),
  ];
}

/** Give it the task as it is on the screen. The server refuses the action if that is out of date. */
export function actOn(task, action) {
  const { room } = state.route;
  if (action === "edit") return editTask(task);
  const send = (fields, key) => state.source.act(room, task.id, action, fields, key);
  const seen = action === "comment" ? undefined : seenOf(task);
  return ask(task, nameOf(action, task), FIELDS[action]?.(), seen, send);
}

function verdicts(task) {
  const { room } = state.route;
  function offer(verdict, name, fields) {
    const send = (values, key) => state.source.act(room, task.id, "review", { ...values, verdict }, key);
    return { action: verdict, name, run: () => ask(task, name, fields, seenOf(task), send) };
  }
  return [offer("approve", "Approve"), offer("block", "Block", [why])];
}

function moveStory(story, move) {
  const { room } = state.route;
  const send = (fields, key) => state.source.moveStory(room, story.id, { ...fields, state: move.state }, key);
  return ask(story, nameOfMove(move, story), FIELDS_OF_MOVES[move.action], seenOf(story), send);
}

/** An action with no fields needs no form. */
function ask(task, title, fields, seen, submit) {
  if (!fields) return attempt(() => submit({ seen }), "Done.");
  const holder = task.owner ?? task.assignee;
  const about = holder ? `${task.title} (${holder})` : task.title;
  return openDialog({ id: `${title} ${task.id}`, title, about, fields, seen, submit });
}

function seenOf(task) {
  return Object.fromEntries(SEEN.filter((name) => name in task).map((name) => [name, task[name]]));
}

function nameOf(action, { type = "task" }) {
  return action === "cancel" ? `Cancel ${type}` : (NAMES[action] ?? label(action));
}

/** A lead who starts someone else's story does not take it. */
function nameOfMove({ action }, story) {
  return action === "claim" ? `Start for ${story.assignee}` : nameOf(action, story);
}
