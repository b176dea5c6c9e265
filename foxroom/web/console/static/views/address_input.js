// Controls whose values live in the address, so that a reload or a link keeps them.
import { h } from "../lib/dom.js";
import { addressOf, go } from "../model/route.js";
import { state } from "../model/state.js";

const TYPING_ENDS_AFTER = 200;
let typing = null; // `{room, view, values}`: what the boxes have, until the address has it too
let timer = null;

/** Narrowing a list starts it at its first page again. */
export function narrow(changes) {
  const typed = isOfThisView(typing) ? typing.values : {};
  clearTimeout(timer);
  typing = null;
  go(addressOf({ ...state.route, all: null, ...typed, ...changes }), { replace: true });
}

export function addressInput(name, props) {
  const { room, view, [name]: settled = "" } = state.route;
  function oninput({ target }) {
    typing = { room, view, values: { ...(isOfThisView(typing) && typing.values), [name]: target.value } };
    clearTimeout(timer);
    timer = setTimeout(() => (isOfThisView(typing) ? narrow({}) : (typing = null)), TYPING_ENDS_AFTER);
  }
  const value = (isOfThisView(typing) ? typing.values[name] : null) ?? settled;
  const onkeydown = ({ key, isComposing }) => key === "Enter" && !isComposing && narrow({});
  return h("input", { type: "search", key: name, value, oninput, onkeydown, ...props });
}

export function addressCheckbox(name, text) {
  const onchange = ({ target }) => narrow({ [name]: target.checked && "yes" });
  return h("label.check", null, h("input", { type: "checkbox", checked: Boolean(state.route[name]), onchange }), text);
}

/** `options` are pairs of a value and its text. A value that only the address has is offered too. */
export function addressSelect(name, label, options) {
  const value = state.route[name] ?? "";
  const all = options.some(([one]) => one === value) ? options : [...options, [value, value]];
  return h(
    "select",
    { key: name, "aria-label": label, value, onchange: ({ target }) => narrow({ [name]: target.value }) },
    all.map(([value, text]) => h("option", { key: value, value }, text)),
  );
}

function isOfThisView(place) {
  return place?.room === state.route.room && place.view === state.route.view;
}
