// A field in which tasks are chosen by their titles, or by a pasted id.
import { h } from "../lib/dom.js";
import { load } from "../model/loading.js";
import { changed, state } from "../model/state.js";
import { iconButton } from "./parts.js";
import { tasksNamed } from "./task_links.js";
import { stateTag } from "./task_tags.js";

const queries = new WeakMap(); // by field

/** `field.except` is the id of a task that is not to be offered. */
export function taskPicker(field, chosen, enter) {
  const { name, label, type, except } = field;
  const query = queries.get(field) ?? "";
  const matches = query.trim() ? load("matchingTasks", state.route.room, query.trim()).data : null;
  const offers = matches?.filter(({ id }) => id !== except && !chosen.includes(id));

  function search(text, box) {
    queries.set(field, text);
    box.setCustomValidity(text.trim() && "Choose a task from the list, or clear this box.");
    changed();
  }

  function choose({ id }, { target }) {
    const box = target.closest(".picker").querySelector("input");
    enter(type === "task" ? [id] : [...chosen, id]);
    search("", box);
    box.focus();
  }

  function onkeydown(event) {
    if (event.key !== "Enter" || event.isComposing || !query) return;
    event.preventDefault();
    if (offers?.length === 1) choose(offers[0], event);
  }

  const chosenRow = ({ id, title }) =>
    h(
      "li",
      { key: id },
      h("span", { dir: "auto" }, title),
      iconButton("close", `Remove ${title}`, () => enter(chosen.filter((one) => one !== id))),
    );
  const offerRow = (task) =>
    h(
      "li",
      { key: task.id },
      h(
        "button.task-link",
        { type: "button", onclick: (event) => choose(task, event) },
        h("span", { dir: "auto" }, task.title),
        stateTag(task.status),
      ),
    );
  return h(
    "div.field.picker",
    { key: name },
    h("span", null, label),
    chosen.length > 0 && h("ul.chosen", null, tasksNamed(chosen).map(chosenRow)),
    h("input", {
      type: "text",
      "aria-label": label,
      placeholder: "Words of a title, or an id",
      autocomplete: "off",
      value: query,
      oninput: ({ target }) => search(target.value, target),
      onkeydown,
    }),
    offers &&
      (offers.length ? h("ul.offers", null, offers.map(offerRow)) : h("p.muted", null, "No other task matches.")),
  );
}
