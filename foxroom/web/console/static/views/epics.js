// Each epic with its progress. One that is opened shows its brief, questions, milestones and dependencies.
import { h } from "../lib/dom.js";
import { counted } from "../lib/text.js";
import { load } from "../model/loading.js";
import { canWrite } from "../model/room.js";
import { addressOf } from "../model/route.js";
import { state } from "../model/state.js";
import { dependencyPicture } from "./dependencies.js";
import { openDialog } from "./dialog.js";
import { milestoneView } from "./milestone.js";
import { button, empty, factList, loaded, page, progress, tag } from "./parts.js";
import { stateTag } from "./task_tags.js";

export function epicsPage() {
  const show = (epics) =>
    epics.length
      ? h("ul.epics", null, epics.map(epicView))
      : empty(
          "epics",
          "No epics",
          "An epic takes a goal through questions to milestones and stories: foxroom epic start",
        );
  return page("Epics", null, loaded(load("epics", state.route.room), show));
}

function answerButton(questionId, about) {
  const { room } = state.route;
  const fields = [{ name: "text", label: "Your answer", type: "long", required: true }];
  const submit = (values, key) => state.source.answer(room, questionId, values, key);
  return button("Answer", () => openDialog({ id: `answer ${questionId}`, title: "Answer", about, fields, submit }));
}

function epicView(epic) {
  const { id, title, goal, status, owner, milestones, questions = [] } = epic;
  const { room } = state.route;
  const isOpen = state.route.epic === id;
  const unanswered = questions.filter(({ answer }) => answer === null);
  const blocked = status === "closed" ? [] : milestones.filter((milestone) => milestone.status === "blocked");
  const whyBlocked = ({ id, title, review }) =>
    h("p.clamped.held-up", { key: id, dir: "auto" }, `${title} is blocked`, review ? `: ${review}` : ".");
  return h(
    "li.epic",
    { key: id },
    h(
      "header",
      null,
      h("h3", { dir: "auto" }, title),
      stateTag(status),
      blocked.length > 0 && tag(counted(blocked.length, "blocked milestone"), "red"),
      unanswered.length > 0 && tag(counted(unanswered.length, "open question"), "amber"),
      owner && h("bdi.muted", null, owner),
    ),
    goal && h("p.as-typed", { class: !isOpen && "clamped", dir: "auto" }, goal),
    blocked.map(whyBlocked),
    progress(epic.progress, title),
    h(
      "div.controls",
      null,
      h(
        "a.button",
        { href: addressOf({ room, view: "epics", epic: !isOpen && id }), "aria-expanded": isOpen },
        "Details",
      ),
      h("a.button", { href: addressOf({ room, view: "board", epic: id }) }, "Its board"),
    ),
    isOpen && details(epic),
  );
}

function details(epic) {
  const { id, brief, scopes, milestones, questions = [] } = epic;
  const answerable = (canWrite() && questions.length > 0 && load("answerable", state.route.room, id).data) || [];
  const question = (one) => questionView(one, answerable.includes(one.id));
  return [
    factList([
      ["Brief", brief],
      ["Scopes", scopes?.join(", ")],
    ]),
    questions.length > 0 && h("ul.rows", { "aria-label": "Questions" }, questions.map(question)),
    milestones.map((milestone) => milestoneView(epic, milestone)),
    loaded(load("workOfEpic", state.route.room, id), dependencyPicture),
  ];
}

function questionView({ id, sender, to, kind, text, answer, answered_by }, mayAnswer) {
  return h(
    "li.row",
    { key: id },
    h(
      "div.row-main",
      null,
      h(
        "header",
        null,
        answer === null ? tag("Open", "amber") : tag("Answered", "green"),
        h("bdi.sender", null, sender),
        to && h("span.recipient", null, "to ", h("bdi", null, to)),
        tag(kind),
      ),
      h("p.as-typed", { dir: "auto" }, text),
      answer !== null && h("p.as-typed.answer", { dir: "auto" }, h("bdi.sender", null, answered_by), ": ", answer),
    ),
    answer === null && mayAnswer && h("div.controls", null, answerButton(id, text)),
  );
}
