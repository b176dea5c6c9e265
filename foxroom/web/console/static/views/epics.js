// Each epic with its progress. One that is opened shows its open questions, milestones and stories.
import { h } from "../lib/dom.js";
import { counted, label } from "../lib/text.js";
import { load } from "../model/loading.js";
import { canWrite } from "../model/room.js";
import { addressOf, beside } from "../model/route.js";
import { state } from "../model/state.js";
import { openDialog } from "./dialog.js";
import { button, empty, loaded, page, progress, tag } from "./parts.js";
import { stateTag } from "./task.js";

export function epicsPage() {
  const show = (epics) =>
    epics.length
      ? h("ul.epics", null, epics.map(epic))
      : empty(
          "epics",
          "No epics",
          "An epic takes a goal through questions to milestones and stories: foxroom epic start",
        );
  return page("Epics", null, loaded(load("epics", state.route.room), show));
}

function epic({ id, title, goal, status, owner, progress: counts, milestones, questions = [] }) {
  const unanswered = questions.filter(({ answer }) => answer === null);
  const { room } = state.route;
  const isOpen = state.route.epic === id;
  return h(
    "li.epic",
    { key: id },
    h(
      "header",
      null,
      h("h3", { dir: "auto" }, title),
      stateTag(status),
      unanswered.length > 0 && tag(counted(unanswered.length, "open question"), "amber"),
      owner && h("bdi.muted", null, owner),
    ),
    goal && h("p.clamped", { dir: "auto" }, goal),
    progress(counts, title),
    h(
      "div.controls",
      null,
      h(
        "a.button",
        { href: addressOf({ room, view: "epics", epic: !isOpen && id }), "aria-expanded": isOpen },
        "Milestones",
      ),
      h("a.button", { href: addressOf({ room, view: "board", epic: id }) }, "Its board"),
    ),
    isOpen && unanswered.length > 0 && h("ul.rows", { "aria-label": "Open questions" }, unanswered.map(question)),
    isOpen && milestones.map(milestone),
  );
}

export function answerButton(questionId, about) {
  const { room } = state.route;
  const fields = [{ name: "text", label: "Your answer", type: "long", required: true }];
  const submit = (values) => state.source.answer(room, questionId, values);
  return button("Answer", () => openDialog({ title: "Answer", about, fields, submit }));
}

function question({ id, sender, text }) {
  return h(
    "li.row",
    { key: id },
    h("div.row-main", null, h("header", null, h("bdi.sender", null, sender)), h("p", { dir: "auto" }, text)),
    canWrite() && h("div.controls", null, answerButton(id, text)),
  );
}

function milestone({ id, title, status, chores, stories, tasks, progress: counts }) {
  const ofTasks = Object.entries(tasks ?? {})
    .filter(([, count]) => count)
    .map(([state, count]) => `${count} ${label(state).toLowerCase()}`);
  if (chores && !stories.length && !ofTasks.length) return null;
  const story = (one) =>
    h(
      "li",
      { key: one.id },
      h(
        "a.story",
        { href: beside({ task: one.id }) },
        h("span", { dir: "auto" }, one.title),
        one.owner && h("bdi.muted", null, one.owner),
        stateTag(one.status),
      ),
    );
  return h(
    "section.milestone",
    { key: id },
    h("header", null, h("h4", { dir: "auto" }, title), stateTag(status), counts.total > 0 && progress(counts, title)),
    h("ul", null, stories.map(story)),
    ofTasks.length > 0 && h("p.muted", null, `Tasks: ${ofTasks.join(", ")}`),
  );
}
