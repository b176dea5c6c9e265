// A milestone within its epic: its goal, criteria, review and stories.
import { h } from "../lib/dom.js";
import { label } from "../lib/text.js";
import { canWrite } from "../model/room.js";
import { bullets, button, factList, progress } from "./parts.js";
import { addStory, takesWork } from "./task_forms.js";
import { taskLink } from "./task_links.js";
import { stateTag } from "./task_tags.js";

export function milestoneView(epic, milestone) {
  const { id, title, status, goal, criteria, review, chores, stories, progress: counts } = milestone;
  const tasks = Object.entries(milestone.tasks ?? {})
    .filter(([, count]) => count)
    .map(([status, count]) => `${count} ${label(status).toLowerCase()}`);
  if (chores && !stories.length && !tasks.length) return null;
  const takesStories = canWrite() && !chores && epic.status === "finalized" && takesWork(epic, milestone);
  return h(
    "section.milestone",
    { key: id, "aria-label": title },
    h("header", null, h("h4", { dir: "auto" }, title), stateTag(status), counts.total > 0 && progress(counts, title)),
    factList([
      ["Goal", goal],
      ["Done when", bullets(criteria)],
      ["Review", review],
      ["Tasks", tasks.join(", ")],
    ]),
    stories.length > 0 && h("div.stories", null, stories.map(taskLink)),
    takesStories &&
      h(
        "div.controls",
        null,
        button("Add a story", () => addStory(milestone), { symbol: "add" }),
      ),
  );
}
