// What the page tells the reader, above every view. Only good news goes away by itself.
import { changed, state } from "./state.js";

const NEWS_LASTS = 4000;
const LINK_LASTS = 15_000;

/** `link` is `{text, href}`. */
export function announce(message, link = null) {
  const notice = show({ kind: "done", message, link });
  setTimeout(() => dismiss(notice), link ? LINK_LASTS : NEWS_LASTS);
}

export function warn(message) {
  show({ kind: "warning", message });
}

/** `remedy` is `{text, run}`, for a button. */
export function report({ message, hint }, remedy = null) {
  show({ kind: "failure", message, hint, remedy });
}

export function dismiss(notice) {
  changed({ notices: state.notices.filter((one) => one !== notice) });
}

function show(notice) {
  changed({ notices: [...state.notices.filter(({ message }) => message !== notice.message), notice] });
  return notice;
}
