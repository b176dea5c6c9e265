import { h } from "./dom.js";

const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "full" });
const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const UNITS = [
  ["d", 86_400_000],
  ["h", 3_600_000],
  ["m", 60_000],
];

/** Another program may have written anything for a time. */
function formatted(format, at) {
  const ms = Date.parse(at);
  return Number.isNaN(ms) ? "Undated" : format.format(ms);
}

function time(at, text) {
  return h("time", { datetime: at, title: formatted(MOMENT, at) }, text);
}

export function dayOf(at) {
  return formatted(DAY, at);
}

export function clockTime(at) {
  return time(at, formatted(CLOCK, at));
}

export function dateAndTime(at) {
  return time(at, formatted(MOMENT, at));
}

/** Such as "5m ago" or "in 2h". */
export function fromNow(at) {
  const ahead = Date.parse(at) - Date.now();
  const [unit, size] = UNITS.find(([, size]) => Math.abs(ahead) >= size) ?? [];
  if (!unit) return time(at, ahead > 1000 ? "within a minute" : "just now");
  const span = `${Math.round(Math.abs(ahead) / size)}${unit}`;
  return time(at, ahead > 0 ? `in ${span}` : `${span} ago`);
}

export function pause(ms) {
  return new Promise((resolve) => setTimeout(resolve, ms));
}
