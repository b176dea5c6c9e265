// The box in which a message or a reply is written.
import { h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { draftFor } from "../model/drafts.js";
import { roomInfo, whyReadOnly } from "../model/room.js";
import { isMe, state } from "../model/state.js";
import { completion } from "./mentions.js";
import { button, failure } from "./parts.js";

// The server's hint names an option of the command line.
const SECRET_HINT = "Rooms are kept for good: say where the secret is instead.";

export function composer(thread = null) {
  if (!state.source.live) return null;
  if (whyReadOnly()) return h("p.read-only", null, whyReadOnly());
  const draft = draftFor(state.route.room, thread);
  const { text, to, reply_expected } = draft.fields;
  const mentions = completion(draft, thread ? "reply" : "message");
  const name = thread ? "Reply" : `Message ${draft.room}`;

  function send(options) {
    if (!thread && draft.fields.text.trim()) state.feed.follow();
    draft.send(options);
  }

  function onkeydown(event) {
    if (event.isComposing || mentions.takes(event)) return;
    // On a phone, Enter is the only way to a new line.
    if (event.key !== "Enter" || event.shiftKey || matchMedia("(pointer: coarse)").matches) return;
    event.preventDefault();
    send();
  }

  function refusal({ code, message, hint }) {
    const secret = code === "secret";
    const anyway = secret && text === draft.refusedText && button("Send anyway", () => send({ allow_secret: true }));
    return failure({ message: `Not sent. ${message}`, hint: secret ? SECRET_HINT : hint }, anyway);
  }

  return h(
    "form.composer",
    { key: draft.key, onsubmit: (event) => (event.preventDefault(), send()) },
    draft.error && refusal(draft.error),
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
          draft.edit({ text: event.target.value });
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
        h("span.sending", { role: "status" }, draft.sending.length > 0 && "Sending…"),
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
