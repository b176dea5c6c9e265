// Tasks as other things refer to them: by title and status.
import { h } from "../lib/dom.js";
import { load } from "../model/loading.js";
import { beside } from "../model/route.js";
import { state } from "../model/state.js";
import { stateTag } from "./task_tags.js";

const MOST_NAMED = 200;

/** A task for each id. One that is not loaded, or not known here, has its id for a title. */
export function tasksNamed(ids) {
  const known = (ids.length > 0 && load("tasksWithIds", state.route.room, ids.slice(0, MOST_NAMED)).data) || [];
  return ids.map((id) => known.find((task) => task.id === id) ?? { id, title: id });
}

export function taskLinks(ids = []) {
  const more = ids.length - MOST_NAMED;
  const links = tasksNamed(ids.slice(0, MOST_NAMED)).map(taskLink);
  return more > 0 ? [...links, h("p.muted", null, `and ${more} more`)] : links;
}

export function taskLink({ id, title, status, owner, assignee }) {
  const holder = owner ?? assignee;
  return h(
    "a.task-link",
    { key: id, href: beside({ task: id }) },
    h("span", { dir: "auto" }, title),
    holder && h("bdi.muted", null, holder),
    status && stateTag(status),
  );
}
