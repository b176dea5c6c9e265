// The small pieces that views share.
import { h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { inOurWords } from "../lib/wording.js";
import { reload } from "../model/loading.js";
import { announce, report } from "../model/notices.js";
import { memberNamed, roomInfo } from "../model/room.js";

const HUES = 8;
const PRIORITIES = { 1: ["Urgent", "red"], 2: ["High", "amber"], 4: ["Low", null], 5: ["Lowest", null] };
const busyButtons = new WeakSet();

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

/** If `run` returns a promise, the button does nothing more until that is settled. */
export function button(text, run, { symbol = null, ...props } = {}) {
  async function onclick(event) {
    const node = event.currentTarget;
    if (busyButtons.has(node)) return;
    busyButtons.add(node);
    try {
      await run(event);
    } finally {
      busyButtons.delete(node);
    }
  }
  return h("button.button", { type: "button", key: text, onclick, ...props }, symbol && icon(symbol), text);
}

export function iconButton(symbol, name, onclick, props = {}) {
  return h("button.icon-button", { type: "button", "aria-label": name, title: name, onclick, ...props }, icon(symbol));
}

export function empty(symbol, title, text = null) {
  return h("div.empty", null, icon(symbol), h("p.empty-title", null, title), text && h("p", null, text));
}

export function failure(error, ...controls) {
  return alertBox("div.failure", error, controls);
}

export function warning(text, ...controls) {
  return alertBox("div.failure.warning", text, controls);
}

function alertBox(selector, { message, hint }, controls) {
  const words = h("div", null, h("p", null, message), hint && h("p.hint", null, hint));
  return h(selector, { role: "alert" }, icon("warning"), words, controls);
}

/** Takes pairs of a name and a value, and leaves the empty ones out. */
export function factList(facts) {
  const known = facts.filter(([, value]) => value && value.length !== 0);
  const row = ([name, value]) => [h("dt", { key: name }, name), h("dd", { key: name, dir: "auto" }, value)];
  return known.length > 0 && h("dl.facts", null, known.map(row));
}

export function bullets(texts = []) {
  const item = (text) => h("li", null, text);
  return texts.length > 0 && h("ul.bullets", null, texts.map(item));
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

/** Runs what a button does. A refusal stays on the page until it is dismissed. */
export async function attempt(action, success = null) {
  try {
    await action();
    if (success) announce(success);
  } catch (error) {
    report(inOurWords(error));
  }
  await reload();
}

export function copy(text) {
  return attempt(() => navigator.clipboard.writeText(text), "Copied.");
}
