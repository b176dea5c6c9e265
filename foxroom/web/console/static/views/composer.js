// The box in which a message or a reply is written.
import { h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { draftFor } from "../model/drafts.js";
import { roomInfo, whyReadOnly } from "../model/room.js";
import { isMe, state } from "../model/state.js";
import { completion } from "./mentions.js";
import { outgoingIn, stuckIn } from "./outgoing.js";

/** In a thread, `entries` are its messages, once they are loaded. */
export function composer(thread = null, entries = []) {
  if (!state.source.live) return null;
  const { room, at } = state.route;
  if (whyReadOnly()) return h("div.composer", null, stuckIn(room, thread), h("p.read-only", null, whyReadOnly()));
  const draft = draftFor(room, thread);
  const { text, to, reply_expected } = draft.fields;
  const reply_to = thread && (at ?? draft.fields.reply_to ?? thread);
  const answered = entries.find(({ id }) => id === reply_to);
  const mentions = completion(draft, thread ? "reply" : "message");
  const name = thread ? "Reply" : `Message ${room}`;

  function send() {
    if (draft.isBlank) return;
    if (thread) document.querySelector(".panel .entries").lastElementChild?.scrollIntoView({ block: "end" });
    else state.feed.follow();
    draft.send(reply_to);
  }

  function onkeydown(event) {
    if (event.isComposing || mentions.takes(event)) return;
    // On a phone, Enter is the only way to a new line.
    if (event.key !== "Enter" || event.shiftKey || matchMedia("(pointer: coarse)").matches) return;
    event.preventDefault();
    send();
  }

  return h(
    "form.composer",
    { key: draft.slot, onsubmit: (event) => (event.preventDefault(), send()) },
    stuckIn(room, thread),
    answered && h("p.in-thread", null, icon("reply"), h("span", null, "Replying to ", h("bdi", null, answered.sender))),
    mentions.list,
    h(
      "div.composer-box",
      null,
      h("textarea", {
        value: text,
        rows: Math.min(text.split("\n").length, 8),
        dir: "auto",
        placeholder: name,
        "aria-label": name,
        ...mentions.props,
        onkeydown,
        oninput(event) {
          draft.edit({ text: event.target.value, reply_to });
          mentions.look(event.target);
        },
      }),
      h(
        "div.composer-row",
        null,
        h(
          "label.to",
          null,
          "To",
          recipients(to, thread, (event) => draft.edit({ to: event.target.value })),
        ),
        h(
          "label.check",
          null,
          h("input", {
            type: "checkbox",
            checked: reply_expected,
            onchange: (event) => draft.edit({ reply_expected: event.target.checked }),
          }),
          "Reply expected",
        ),
        h("span.sending", { role: "status" }, outgoingIn(room, thread).some(({ failure }) => !failure) && "Sending…"),
        h("button.button.primary.send", { "aria-label": "Send", title: "Send (Enter)" }, icon("send")),
      ),
    ),
  );
}

function recipients(to, thread, onchange) {
  const others = roomInfo()
    .members.map(({ id }) => id)
    .filter((id) => !isMe(id));
  const names = new Set([...others, "@all", to].filter(Boolean)); // one who has left stays chosen, and is refused
  return h(
    "select",
    { value: to, onchange },
    h("option", { value: "" }, thread ? "the thread" : "the room"),
    [...names].map((name) => h("option", { key: name, value: name }, name)),
  );
}
