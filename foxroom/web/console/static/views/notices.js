// What floats above every view: news, warnings, failures, and messages that are stuck out of sight.
import { h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { dismiss } from "../model/notices.js";
import { state } from "../model/state.js";
import { stuckOutOfSight } from "./outgoing.js";
import { button, failure, iconButton, warning } from "./parts.js";

export function notices() {
  return h("div.notices", { role: "status" }, stuckOutOfSight(), state.notices.map(noticeView));
}

function noticeView(notice) {
  const { kind, message, link, remedy } = notice;
  const close = () => dismiss(notice);
  const dismissal = iconButton("close", "Dismiss", close);
  const views = {
    done: () =>
      h("p.done", null, icon("check"), message, link && h("a", { href: link.href, onclick: close }, link.text)),
    warning: () => warning(notice, dismissal),
    failure: () => failure(notice, remedy && button(remedy.text, () => (close(), remedy.run())), dismissal),
  };
  return h("div", { key: message }, views[kind]());
}
