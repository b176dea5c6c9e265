// Messages that have not reached the room, each with why, and with what can be done about it.
import { h } from "../lib/dom.js";
import { shortened } from "../lib/text.js";
import { inOurWords } from "../lib/wording.js";
import { draftFor } from "../model/drafts.js";
import { discard, outgoing, sendAgain } from "../model/outbox.js";
import { canWrite } from "../model/room.js";
import { addressOf, go } from "../model/route.js";
import { state } from "../model/state.js";
import { button, failure, warning } from "./parts.js";

const FIELDS = [{ name: "to", label: "To" }];
const RETRYING = "It may have been stored already. It is tried until the server answers, and is never posted twice.";

export function outgoingIn(room, thread) {
  return outgoing().filter((message) => message.room === room && message.thread === thread);
}

/** The list above a box. While all goes well a message is gone in a moment, and is not listed. */
export function stuckIn(room, thread) {
  const stuck = outgoingIn(room, thread).filter(isStuck);
  return stuck.length > 0 && h("ul.outgoing", { "aria-label": "Unsent messages" }, stuck.map(row));
}

/** A notice that leads to the first such message whose box may not be on the screen. */
export function stuckOutOfSight() {
  const { room, view, thread = null, task } = state.route;
  const isShown = (one) => one.room === room && one.thread === thread && (thread || (view === "timeline" && !task));
  const hidden = outgoing().find((message) => isStuck(message) && !isShown(message));
  if (!hidden) return null;
  const what = hidden.failure?.isRefusal ? "was not sent" : "is not confirmed yet";
  const message = `"${shortened(hidden.fields.text, 40)}" in ${hidden.room} ${what}.`;
  return failure({ message }, h("a.button", { href: addressOfBox(hidden) }, "Show it"));
}

function isStuck(message) {
  return message.failure || outgoing().some(({ at, failure }) => at < message.at && failure && !failure.isRefusal);
}

function addressOfBox({ room, thread, fields }) {
  return addressOf({ room, thread, at: fields.reply_to });
}

function row(message) {
  const { text, to } = message.fields;
  return h(
    "li",
    { key: message.key },
    h("p.as-typed", { dir: "auto" }, to && h("span.recipient", null, "to ", h("bdi", null, to), " "), text),
    whyStuck(message),
    h(
      "div.controls",
      null,
      message.failure?.isRefusal && remedies(message),
      button("Discard", () => discard(message)),
    ),
  );
}

function whyStuck({ failure: error }) {
  if (!error) return h("p.muted", null, "It waits for the message before it.");
  if (!error.isRefusal) return warning({ message: `Not confirmed. ${error.message}`, hint: RETRYING });
  const { message, hint } = inOurWords(error, FIELDS);
  return failure({ message: `Not sent. ${message}`, hint });
}

function remedies(message) {
  const draft = draftFor(message.room, message.thread);
  function edit() {
    const { text, to, reply_expected, reply_to } = message.fields;
    draft.edit({ text, to: to ?? "", reply_expected, reply_to });
    discard(message);
    if (message.thread) go(addressOfBox(message), { replace: true });
  }
  return [
    message.failure.code === "secret"
      ? button("Send anyway", () => sendAgain(message, { allow_secret: true }))
      : button("Send again", () => sendAgain(message)),
    canWrite() && draft.isBlank && button("Edit", edit),
  ];
}
