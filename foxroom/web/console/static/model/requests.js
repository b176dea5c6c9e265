// Which messages that asked for a reply or an acknowledgement have had it. A request that is settled stays so.
import { load } from "./loading.js";
import { state } from "./state.js";

const settled = new Set();

/** A view calls this with the entries that it is about to draw. */
export function watchRequests(entries) {
  const open = entries.filter((entry) => (entry.reply_expected || entry.ack_required) && !isSettled(entry));
  const ids = open.map(({ id }) => id);
  if (ids.length) for (const id of load("settled", state.route.room, ids).data ?? []) settled.add(id);
}

export function isSettled({ id }) {
  return settled.has(id);
}
