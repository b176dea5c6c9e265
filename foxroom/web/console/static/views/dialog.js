// One modal form at a time. It stays open, with what was typed, until the server has taken it.
import { h } from "../lib/dom.js";
import { reload } from "../model/loading.js";
import { changed, state } from "../model/state.js";
import { button, failure, iconButton } from "./parts.js";

/**
 * A field is `{name, label, type, value, required, options, hint}`, and `submit` gets the values by name.
 * With `content` in place of those, it only shows something.
 */
export function openDialog(dialog) {
  const values = Object.fromEntries(
    (dialog.fields ?? []).map(({ name, value, type }) => [name, value ?? (type === "checkbox" ? false : "")]),
  );
  changed({ dialog: { ...dialog, values, error: null, busy: false } });
}

export function dialogView() {
  const { dialog } = state;
  if (!dialog) return null;
  const close = (event) => event.target.closest("dialog").close();
  const onsubmit = (event) => (event.preventDefault(), submit(dialog, event.target));
  const anyway =
    dialog.error?.code === "secret" &&
    button("Store it anyway", (event) => submit(dialog, event.target, { allow_secret: true }));
  return h(
    "dialog",
    {
      key: dialog.title,
      "aria-label": dialog.title,
      mounted: show,
      onclose: () => state.dialog === dialog && changed({ dialog: null }),
    },
    h("div.panel-head", null, h("h2", null, dialog.title), iconButton("close", "Close", close)),
    dialog.content ??
      h(
        "form",
        { onsubmit, onkeydown: submitOnControlEnter },
        dialog.about && h("p.muted", { dir: "auto" }, dialog.about),
        dialog.fields.map((field) => fieldView(field, dialog.values)),
        dialog.error && failure(dialog.error, anyway),
        h("div.controls", null, button("Back", close), h("button.button.primary", null, dialog.verb ?? dialog.title)),
      ),
  );
}

function show(node) {
  node.showModal();
  node.querySelector("input, textarea, select")?.focus();
}

function submitOnControlEnter(event) {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.currentTarget.requestSubmit();
}

async function submit(dialog, inside, more = {}) {
  if (dialog.busy) return;
  dialog.busy = true;
  try {
    await dialog.submit({ ...dialog.values, ...more });
    inside.closest("dialog")?.close();
  } catch (error) {
    dialog.error = error;
  }
  dialog.busy = false;
  changed();
  reload();
}

function fieldView({ name, label, type = "text", required = false, options = null, hint = null }, values) {
  const oninput = ({ target }) => (values[name] = type === "checkbox" ? target.checked : target.value);
  if (type === "checkbox")
    return h("label.check", { key: name }, h("input", { type, checked: values[name], oninput }), label);
  const props = { value: values[name], required, oninput, placeholder: hint, autocomplete: "off" };
  const control = options
    ? h(
        "select",
        props,
        options.map(([value, text]) => h("option", { value }, text)),
      )
    : type === "long"
      ? h("textarea", { ...props, rows: 4, dir: "auto" })
      : h("input", { ...props, type, dir: "auto" });
  return h("label.field", { key: name }, h("span", null, label), control);
}

/** Without those that were left empty, so that the server's defaults apply. */
export function filledIn(values) {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => value !== ""));
}
