// Completes the @name that is being typed.
import { h } from "../lib/dom.js";
import { sameName } from "../lib/text.js";
import { load } from "../model/loading.js";
import { roomInfo } from "../model/room.js";
import { changed, isMe } from "../model/state.js";
import { avatar } from "./parts.js";

const BEFORE_THE_CARET = /(?<![\w@/\\])@([\p{L}\p{N}_.:@%+-]*)$/u;
const MOST_OFFERED = 8;
let typing = null; // {draft, box, word, chosen}

/** The list, the box's attributes for it, and what the box calls on input and on a key. */
export function completion(draft, id) {
  const peers = load("peers").data ?? [];
  const offers = typing?.draft === draft ? offersFor(typing.word, peers) : [];
  const chosen = offers.length ? Math.min(typing.chosen, offers.length - 1) : null;

  function look(box) {
    const word = box.value.slice(0, box.selectionStart).match(BEFORE_THE_CARET)?.[1];
    typing = word === undefined ? null : { draft, box, word, chosen: 0 };
    changed();
  }

  function accept({ name }) {
    const { box, word } = typing;
    box.setRangeText(`${name} `, box.selectionStart - word.length, box.selectionStart, "end");
    typing = null;
    draft.edit({ text: box.value });
  }

  function takes(event) {
    if (chosen === null || event.shiftKey) return false;
    if (event.key === "Enter" && sameName(offers[chosen].name, typing.word)) {
      close(); // nothing is left to complete
      return false;
    }
    const step = { ArrowDown: 1, ArrowUp: offers.length - 1 }[event.key];
    if (step) typing.chosen = (chosen + step) % offers.length;
    else if (event.key === "Enter" || event.key === "Tab") accept(offers[chosen]);
    else if (event.key === "Escape") typing = null;
    else {
      if (["ArrowLeft", "ArrowRight", "Home", "End"].includes(event.key)) close();
      return false;
    }
    event.preventDefault();
    changed();
    return true;
  }

  const option = (offer, place) =>
    h(
      "li",
      {
        id: `${id}-mention-${place}`,
        role: "option",
        "aria-selected": place === chosen,
        onmousedown: (event) => event.preventDefault(), // the box keeps the focus
        onclick: () => accept(offer),
      },
      avatar(offer.name),
      h("bdi", null, offer.name),
      h("span.muted", null, offer.note),
    );

  return {
    look,
    takes,
    list:
      chosen !== null &&
      h("ul.mentions", { id: `${id}-mentions`, role: "listbox", "aria-label": "Members" }, offers.map(option)),
    props: {
      "aria-autocomplete": "list",
      "aria-controls": chosen === null ? null : `${id}-mentions`,
      "aria-activedescendant": chosen === null ? null : `${id}-mention-${chosen}`,
      onblur: close,
      onclick: close,
    },
  };
}

function close() {
  typing = null;
  changed();
}

function offersFor(word, peers) {
  const { members, coordinator } = roomInfo();
  const outsiders = peers.filter((peer) => !members.some(({ id }) => id === peer.id));
  const all = [
    ...members.map(({ id, role, kind }) => ({ name: id, note: role ?? kind })),
    { name: "all", note: "everyone here" },
    ...(coordinator ? [{ name: "coordinator", note: coordinator }] : []),
    ...outsiders.map(({ id }) => ({ name: id, note: "will be added to this room" })),
  ].filter(({ name }) => !isMe(name));
  const place = ({ name }) => name.toLowerCase().indexOf(word.toLowerCase());
  const rank = (offer) => (sameName(offer.name, word) ? -1 : Math.sign(place(offer)));
  return all
    .filter((offer) => place(offer) >= 0)
    .sort((one, other) => rank(one) - rank(other))
    .slice(0, MOST_OFFERED);
}
