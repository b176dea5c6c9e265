// One modal form at a time.
import { h } from "../lib/dom.js";
import { inOurWords } from "../lib/wording.js";
import { formFor } from "../model/form.js";
import { reload } from "../model/loading.js";
import { report } from "../model/notices.js";
import { addressOf, go } from "../model/route.js";
import { changed, state } from "../model/state.js";
import { fieldView, presentValues } from "./fields.js";
import { button, failure, iconButton } from "./parts.js";

/**
 * Opens a form. `spec` has:
 * - `title`, and perhaps `about` and a `verb` for its button;
 * - `id`, under which its text is kept, if the title does not say what it acts on;
 * - `fields`, each `{name, label, type, value, required, options, hint}`;
 * - `seen`, the state that it acts on; or `edits: true`, to submit the changed fields with what they were;
 * - `submit(fields, key)`, which passes both on to the source.
 */
export function openDialog(spec) {
  changed({ dialog: { title: spec.title, form: formFor(spec) } });
}

/** Opens a dialog that only shows something. */
export function showDialog(title, content) {
  changed({ dialog: { title, content } });
}

export function dialogView() {
  const { dialog } = state;
  if (!dialog) return null;
  const { title, form, content } = dialog;
  return h(
    "dialog",
    {
      key: form?.slot ?? title,
      "aria-label": title,
      mounted: show,
      onclose: () => state.dialog === dialog && changed({ dialog: null }),
    },
    h("div.panel-head", null, h("h2", null, title), iconButton("close", "Close", close)),
    content ?? formView(form),
  );
}

function formView(form) {
  const { about, fields, verb, title } = form.spec;
  return h(
    "form",
    { onsubmit: (event) => (event.preventDefault(), submit(form)), onkeydown: submitOnControlEnter },
    about && h("p.muted", { dir: "auto" }, about),
    fields.map((field) => fieldView(field, form)),
    form.error && refusal(form),
    h(
      "div.controls",
      null,
      form.hasChanges && !form.isBusy && button("Discard", () => (form.discard(), close()), { class: "quiet" }),
      button("Back", close),
      h("button.button.primary", { "aria-disabled": form.isBusy }, verb ?? title),
    ),
  );
}

function refusal(form) {
  const { error, spec } = form;
  const overrides = {
    secret: button("Store it anyway", () => submit(form, { allow_secret: true })),
    changed:
      spec.seen === undefined && !spec.edits
        ? null
        : button(`${spec.verb ?? spec.title} anyway`, () => (form.acceptChange(), submit(form))),
  };
  return h(
    "div.refusal",
    { key: error.message, mounted: (node) => node.scrollIntoView({ block: "nearest" }) },
    failure(inOurWords(error, spec.fields), overrides[error.code]),
    error.now && presentValues(spec.fields, error.now),
  );
}

function show(node) {
  node.showModal();
  node.querySelector("input, textarea, select")?.focus();
}

function close() {
  document.querySelector("dialog").close();
  changed({ dialog: null });
}

function submitOnControlEnter(event) {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.currentTarget.requestSubmit();
}

async function submit(form, more = {}) {
  if (form.isBusy) return;
  if (form.spec.edits && !form.hasChanges) return close();
  const isTaken = await form.submit(more);
  const isOpen = state.dialog?.form === form;
  if (isTaken && isOpen) close();
  if (!isTaken && !isOpen) reportLateFailure(form);
  reload();
}

function reportLateFailure(form) {
  const { title, fields } = form.spec;
  const message = `${title}: ${inOurWords(form.error, fields).message}`;
  function reopen() {
    if (form.room !== state.route.room) go(addressOf({ room: form.room }));
    changed({ dialog: { title, form } });
  }
  report({ message, hint: "What you typed is kept." }, { text: "Open the form", run: reopen });
}
