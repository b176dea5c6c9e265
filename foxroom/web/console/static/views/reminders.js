import { h } from "../lib/dom.js";
import { label } from "../lib/text.js";
import { fromNow } from "../lib/time.js";
import { load } from "../model/loading.js";
import { canWrite, roomStatus } from "../model/room.js";
import { addressOf, beside } from "../model/route.js";
import { state } from "../model/state.js";
import { openDialog } from "./dialog.js";
import { memberField } from "./fields.js";
import { attempt, button, empty, failure, loaded, page, tag } from "./parts.js";

const NO_LOOP = { message: "No loop is running, so reminders do not repeat.", hint: "Start one: foxroom loop start" };

export function remindersPage() {
  const { room, all = null } = state.route;
  const controls = [
    h(
      "a.button",
      { href: addressOf({ room, view: "reminders", all: !all && "yes" }) },
      all ? "Show only active" : "Show ended reminders too",
    ),
    canWrite() && button("Add a reminder", add, { symbol: "add", class: "primary" }),
  ];
  function show(reminders) {
    if (!reminders.length)
      return empty("reminders", "No reminders", "A reminder repeats a request until it is answered.");
    const stuck = roomStatus()?.loop.duties === false && reminders.some(({ status }) => status === "active");
    return [stuck && failure(NO_LOOP), h("ul.rows", null, reminders.map(row))];
  }
  return page("Reminders", controls, loaded(load("reminders", room, Boolean(all)), show));
}

function row({ id, room, sender, to, body, every, fired, max_iterations, status, next_at }) {
  const cancel = () => attempt(() => state.source.cancelReminder(room, id), "The reminder is canceled.");
  const mayCancel = canWrite() && status === "active" && load("cancelable", room).data?.includes(id);
  return h(
    "li.row",
    { key: id },
    h(
      "div.row-main",
      null,
      h(
        "header",
        null,
        tag(label(status), status === "active" && "blue"),
        h("bdi.sender", null, sender),
        h("span.recipient", null, "to ", h("bdi", null, to)),
      ),
      h("p.clamped", { dir: "auto" }, body),
      h(
        "p.muted",
        null,
        `Every ${every}, fired ${fired} of ${max_iterations}`,
        next_at && [", next ", fromNow(next_at)],
      ),
    ),
    h(
      "div.controls",
      null,
      mayCancel && button("Cancel", cancel),
      h("a.button", { href: beside({ thread: id }) }, "Thread"),
    ),
  );
}

function add() {
  const { room } = state.route;
  const fields = [
    memberField(),
    { name: "text", label: "Request", type: "long", required: true },
    { name: "every", label: "Every", hint: "Such as 15m or 2h. By default, as the room has it." },
    { name: "max_iterations", label: "At most this many times", type: "number" },
    { name: "reply_expected", label: "Reply expected", type: "checkbox", value: true },
  ];
  const submit = (values, key) => state.source.addReminder(room, values, key);
  openDialog({ title: "Add a reminder", verb: "Add", fields, submit });
}
