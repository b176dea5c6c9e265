// A thread beside the view. The address may name the message that is marked, and that a reply answers.
import { h } from "../lib/dom.js";
import { followingTheEnd } from "../lib/scrolling.js";
import { counted } from "../lib/text.js";
import { load } from "../model/loading.js";
import { watchRequests } from "../model/requests.js";
import { addressOf } from "../model/route.js";
import { state } from "../model/state.js";
import { composer } from "./composer.js";
import { entryView } from "./entry.js";
import { panel, showTheSought } from "./panel.js";
import { loaded } from "./parts.js";

export function threadPanel(id) {
  const thread = load("thread", state.route.room, id);
  function updating(list) {
    const follow = thread.data?.length > 1 && followingTheEnd(list);
    return () => {
      if (follow) follow();
      showTheSought(list);
    };
  }
  const list = h(
    "div.panel-body.entries",
    { tabindex: 0, "aria-label": "Messages", role: "log", updating },
    loaded(thread, messages),
  );
  return panel(`thread ${id}`, "Thread", list, composer(id, thread.data));
}

function messages(entries) {
  const { room, at } = state.route;
  const [root, ...replies] = entries;
  if (!root) return null;
  watchRequests(entries);
  const place = h("a", { href: addressOf({ room, entry: at ?? root.id }) }, "Show in the timeline");
  const view = (entry) => entryView(entry, { inThread: true, sought: entry.id === at && replies.length > 0 });
  return [view(root), h("p.divider", null, counted(replies.length, "reply", "replies"), place), replies.map(view)];
}
