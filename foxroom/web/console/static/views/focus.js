// Where the focus goes when what had it is gone: in "Needs you", to the item that took its place.
let place = -1;

function items() {
  return [...document.querySelectorAll("main .need")];
}

/** Call it before the page changes. The place is kept while a panel or a form has the focus. */
export function notePlace() {
  const active = document.activeElement;
  if (active.closest("main")) place = items().indexOf(active.closest(".need"));
}

export function nextInView() {
  return (place >= 0 && (items()[place] ?? items().at(-1))) || document.querySelector("main");
}
