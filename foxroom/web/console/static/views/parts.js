// The small pieces that views share.
import { h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { reload } from "../model/loading.js";
import { memberNamed, roomInfo } from "../model/room.js";
import { changed, state } from "../model/state.js";

const HUES = 8;
const NOTICE_LASTS = 4000;
const PRIORITIES = { 1: ["Urgent", "red"], 2: ["High", "amber"], 4: ["Low", null], 5: ["Lowest", null] };

/** By the order of joining, so that a room's first eight members all differ. Anyone else is grey. */
export function avatar(name) {
  const place = roomInfo()?.members.indexOf(memberNamed(name)) ?? -1;
  const initial =
    name
      .split(":")
      .at(-1)
      .match(/[\p{L}\p{N}]/u)?.[0] ?? "?";
  return h(
    "span.avatar",
    { class: place < 0 ? "stranger" : `hue-${place % HUES}`, "aria-hidden": true },
    initial.toUpperCase(),
  );
}

/** `tone` is red, amber, green, blue or accent. */
export function tag(text, tone = null, title = null) {
  return h("span.tag", { class: tone, title }, text);
}

export function priorityTag(priority) {
  return PRIORITIES[priority] && tag(...PRIORITIES[priority], `Priority ${priority}`);
}

export function badge(count, { capped = false, what, tone = null }) {
  return (
    count > 0 &&
    h("span.badge", { class: tone }, capped || count > 99 ? "99+" : count, h("span.unseen", null, ` ${what}`))
  );
}

export function button(text, onclick, { symbol = null, ...props } = {}) {
  return h("button.button", { type: "button", key: text, onclick, ...props }, symbol && icon(symbol), text);
}

export function iconButton(symbol, name, onclick, props = {}) {
  return h("button.icon-button", { type: "button", "aria-label": name, title: name, onclick, ...props }, icon(symbol));
}

export function empty(symbol, title, text = null) {
  return h("div.empty", null, icon(symbol), h("p.empty-title", null, title), text && h("p", null, text));
}

export function failure(error, ...more) {
  return h(
    "div.failure",
    { role: "alert" },
    icon("warning"),
    h("div", null, h("p", null, error.message), error.hint && h("p.hint", null, error.hint)),
    more,
  );
}

/** Data that has come once stays on the page while the server is away. */
export function loaded({ data, error }, show) {
  if (data) return show(data);
  return error ? failure(error) : h("p.loading", null, "Loading…");
}

export function page(title, controls, ...content) {
  const head = h("div.page-head", null, h("h2", null, title), h("div.controls", null, controls));
  return h("div.page", { key: title }, head, content);
}

export function progress({ done, total }, name) {
  const bar = h("progress", { max: total || 1, value: done, "aria-label": `Progress of ${name}` });
  return h("div.progress", null, bar, h("span", null, `${done} of ${total}`));
}

export function announce(message) {
  const notice = { message };
  changed({ notice });
  setTimeout(() => state.notice === notice && changed({ notice: null }), NOTICE_LASTS);
}

/** Runs what a button does. A refusal stays on the page until it is dismissed. */
export async function attempt(action, success = null) {
  if (state.acting) return; // a double click
  changed({ acting: true, notice: null });
  try {
    await action();
    if (success) announce(success);
  } catch (error) {
    changed({ notice: error });
  }
  changed({ acting: false });
  await reload();
}

export function copy(text) {
  return attempt(() => navigator.clipboard.writeText(text), "Copied.");
}

export function notices() {
  const dismiss = iconButton("close", "Dismiss", () => changed({ notice: null }));
  const { notice } = state;
  const shown =
    notice instanceof Error ? failure(notice, dismiss) : notice && h("p.done", null, icon("check"), notice.message);
  return h("div.notices", { role: "status" }, shown);
}
