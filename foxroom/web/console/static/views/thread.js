import { h } from "../lib/dom.js";
import { followingTheEnd } from "../lib/scrolling.js";
import { counted } from "../lib/text.js";
import { load } from "../model/loading.js";
import { addressOf } from "../model/route.js";
import { state } from "../model/state.js";
import { composer } from "./composer.js";
import { entryView } from "./entry.js";
import { panel } from "./panel.js";
import { loaded } from "./parts.js";

export function threadPanel(id) {
  const { room } = state.route;
  const thread = load("thread", room, id);
  const messages = ([root, ...replies]) => [
    root && entryView(root),
    root &&
      h(
        "p.divider",
        null,
        counted(replies.length, "reply", "replies"),
        h("a", { href: addressOf({ room, entry: root.id }) }, "Show in the timeline"),
      ),
    replies.map((entry) => entryView(entry)),
  ];
  const list = h(
    "div.panel-body.entries",
    { tabindex: 0, "aria-label": "Messages", role: "log", updating: thread.data?.length > 1 ? followingTheEnd : null },
    loaded(thread, messages),
  );
  return panel(`thread ${id}`, "Thread", list, composer(id));
}
