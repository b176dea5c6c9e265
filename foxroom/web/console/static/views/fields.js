// The controls of a form, by each field's type. model/form.js has what the types mean.
import { h } from "../lib/dom.js";
import { shownAs } from "../model/form.js";
import { roomInfo } from "../model/room.js";
import { taskLinks } from "./task_links.js";
import { taskPicker } from "./task_picker.js";

export function memberField({ name = "to", label = "To", required = true } = {}) {
  const members = roomInfo().members.filter(({ read_only }) => !read_only);
  const options = [["", required ? "Choose a member" : "Nobody"], ...members.map(({ id }) => [id, id])];
  return { name, label, required, options };
}

export function fieldView(field, form) {
  const { name, label, type } = field;
  const entered = form.entered(field);
  const enter = (value) => form.enter(field, value);
  if (isOfTasks(field)) return taskPicker(field, entered, enter);
  if (type === "checkbox") {
    const box = h("input", { type, checked: entered, oninput: ({ target }) => enter(target.checked) });
    return h("label.check", { key: name }, box, label);
  }
  return h(
    "label.field",
    { key: name, class: field.short && "short" },
    h("span", null, label),
    control(field, entered, enter),
  );
}

/** What someone else has made of the fields, to set against what the form holds. */
export function presentValues(fields, now) {
  function present(field) {
    const shown = shownAs(field, now[field.name]);
    const text = optionsOf(field)?.find(([value]) => value === shown)?.[1] ?? shown;
    const value = isOfTasks(field) ? taskLinks(shown) : text;
    return h(
      "div.field",
      { key: field.name },
      h("span", null, `${field.label}, as it is now`),
      h("div.present", { dir: "auto", tabindex: 0 }, shown.length ? value : "(empty)"),
    );
  }
  return fields.filter(({ name }) => name in now).map(present);
}

function control(field, value, enter) {
  const { type, required = false, hint = null } = field;
  const props = { value, required, oninput: ({ target }) => enter(target.value), autocomplete: "off" };
  const option = ([value, text]) => h("option", { key: value, value }, text);
  if (field.options) return h("select", props, optionsOf(field).map(option));
  const typed = { ...props, placeholder: hint, dir: "auto" };
  if (type === "long" || type === "lines") return h("textarea", { ...typed, rows: type === "long" ? 4 : 2 });
  return h("input", { ...typed, type: type === "number" ? type : "text" });
}

/** A function gives options that are still being loaded. */
function optionsOf({ options }) {
  return typeof options === "function" ? options() : options;
}

function isOfTasks({ type }) {
  return type === "task" || type === "tasks";
}
