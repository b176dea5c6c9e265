// The tags of a task, a story, a milestone or an epic.
import { label } from "../lib/text.js";
import { priorityTag, tag } from "./parts.js";

const TONES = {
  in_progress: "blue",
  blocked: "red",
  completed: "green",
  done: "green",
  passed: "green",
  validated: "green",
  in_review: "amber",
};

export function toneOf(status) {
  return TONES[status];
}

export function stateTag(status) {
  return tag(label(status), toneOf(status));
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
