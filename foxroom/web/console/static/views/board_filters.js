// What narrows the board. Each filter is a part of the address.
import { h } from "../lib/dom.js";
import { shortened } from "../lib/text.js";
import { load } from "../model/loading.js";
import { roomInfo } from "../model/room.js";
import { state } from "../model/state.js";
import { addressCheckbox, addressInput, addressSelect, narrow } from "./address_input.js";
import { button } from "./parts.js";

const NONE = { text: null, label: null, member: null, epic: null, ready: null };

/** The filters of the address, under the API's names. */
export function chosenFilters() {
  const { text, label, member, epic, ready } = state.route;
  const labels = label?.replace(/^[\s,]+|[\s,]+$/g, ""); // a comma at the end is on its way to another label
  return { text, labels, holder: member, epic, ready: Boolean(ready) };
}

/** The labels of the `tasks` that are shown are suggested. */
export function filterBar(tasks) {
  const epics = (load("epics", state.route.room).data ?? []).map(({ id, title }) => [id, shortened(title, 40)]);
  const members = roomInfo().members.map(({ id }) => [id, id]);
  const labels = [...new Set(tasks.flatMap(({ labels = [] }) => labels))].sort();
  return h(
    "div.filters",
    { role: "search", "aria-label": "Filters" },
    addressInput("text", { "aria-label": "Words in the title", placeholder: "Title" }),
    addressInput("label", { "aria-label": "Label", placeholder: "Label", list: "labels" }),
    h(
      "datalist",
      { id: "labels" },
      labels.map((name) => h("option", { key: name }, name)),
    ),
    addressSelect("member", "Member", [["", "Anyone"], ...members]),
    epics.length > 0 && addressSelect("epic", "Epic", [["", "All work"], ...epics]),
    addressCheckbox("ready", "Ready"),
    Object.keys(NONE).some((name) => state.route[name]) &&
      button("Clear filters", () => narrow(NONE), { class: "quiet" }),
  );
}
