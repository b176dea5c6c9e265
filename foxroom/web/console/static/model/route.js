// A view's address is #/ROOM/VIEW?thread=ID, which also works in a file.

export function currentRoute() {
  const [, room = "", view = "", query = ""] = location.hash.match(/^#\/([^/?]*)\/?([^?]*)\??(.*)/) ?? [];
  return {
    ...Object.fromEntries(new URLSearchParams(query)),
    room: room.replaceAll("~", "/"),
    view: view || "timeline",
  };
}

/** A room's name may have a slash, and never a tilde. */
export function addressOf({ room, view = "timeline", ...rest }) {
  const query = new URLSearchParams(Object.entries(rest).filter(([, value]) => value)).toString();
  return `#/${room.replaceAll("/", "~")}/${view}${query && `?${query}`}`;
}

/** The present view, with a thread or a task beside it, or with neither. */
export function beside(panel = {}) {
  return addressOf({ ...currentRoute(), entry: null, thread: null, task: null, at: null, diff: null, ...panel });
}

/** Where an entry is seen with all that belongs to it. `at` marks a reply among the others. */
export function panelFor({ id, type, thread, task }) {
  if (thread) return { thread, at: type === "message" ? id : null };
  if (type === "message") return { thread: id };
  return task ? { task } : null;
}

export function go(address, { replace = false } = {}) {
  if (replace) history.replaceState(null, "", address);
  else if (address !== location.hash) history.pushState(null, "", address);
  dispatchEvent(new Event("hashchange"));
}
