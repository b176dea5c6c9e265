// What has become of a task's code: its landing, its check, its verdict and its diff.
import { h } from "../lib/dom.js";
import { counted, visible } from "../lib/text.js";
import { load } from "../model/loading.js";
import { beside } from "../model/route.js";
import { state } from "../model/state.js";
import { loaded, tag } from "./parts.js";

const MOST_LINES = 3000;
const KINDS = { "+": "added", "-": "removed", "@": "place", d: "file" };

export function taskCode(task) {
  const isFinished = Boolean(task.completion || task.landed_as);
  const hasADiff = state.source.live && (task.completion || (task.branch && !task.closed_at));
  const back = !isFinished && task.owner && task.history.findLast(({ type }) => type.endsWith(".returned"));
  return (
    (isFinished || hasADiff || back) &&
    h(
      "section.task-code",
      { "aria-label": "Code" },
      isFinished && h("div.tags", null, outcomeTags(task)),
      back && [h("p", null, `It came back: ${back.reason}`), back.notes && scrolling("Output", back.notes)],
      hasADiff && (task.unmerged || state.route.diff ? diff(task) : diffLink(task)),
    )
  );
}

function outcomeTags({ unmerged, diffstat, checked, reviewer, blocker }) {
  return [
    unmerged ? tag("Not landed", "amber") : tag("Landed", "green"),
    diffstat && tag(diffstat),
    checked ? tag("Its check passed", "green") : tag("Nothing checked it"),
    reviewer
      ? tag(`Reviewed by ${reviewer}`, "green")
      : blocker
        ? tag(`Blocked by ${blocker}`, "red")
        : tag("Nobody reviewed it"),
  ];
}

function diffLink({ id }) {
  return h("a.more", { href: beside({ task: id, diff: "yes" }) }, "Show the diff");
}

/** It is loaded under the task's commit, so a verdict never stands beside the diff of an earlier one. */
function diff({ id, commit }) {
  const line = (text) => h("span", { class: KINDS[text[0]] }, `${visible(text)}\n`);
  return loaded(load("diff", state.route.room, id, commit), ({ patch }) => {
    const lines = patch.trimEnd().split("\n");
    const rest = lines.length - MOST_LINES;
    return [
      scrolling("Diff", lines.slice(0, MOST_LINES).map(line)),
      rest > 0 && h("p.muted", null, `And ${counted(rest, "more line")}: foxroom task diff ${id}`),
    ];
  });
}

function scrolling(name, content) {
  return h("pre", { key: name, tabindex: 0, role: "group", "aria-label": name }, content);
}
