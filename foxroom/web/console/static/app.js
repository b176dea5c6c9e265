// What the console and an exported file share: following the address, and drawing the page.
import { ignoreSecondClicks } from "./lib/clicks.js";
import { render } from "./lib/dom.js";
import { recall, remember } from "./lib/storage.js";
import { Feed } from "./model/feed.js";
import { dropUnasked, load } from "./model/loading.js";
import { roomInfo } from "./model/room.js";
import { addressOf, currentRoute, go } from "./model/route.js";
import { changed, onChange, state } from "./model/state.js";
import { nextInView, notePlace } from "./views/focus.js";
import { onKey } from "./views/keys.js";
import { noteOpener } from "./views/panel.js";
import { shell, title } from "./views/shell.js";

let soughtFor = null;

/** `instead` may give something to show in place of the page. */
export function start(source, instead = () => null) {
  addEventListener("hashchange", () => {
    noteOpener();
    changed({ route: currentRoute() });
  });
  addEventListener("keydown", onKey);
  ignoreSecondClicks();
  onChange(() => draw(instead()));
  changed({ source, route: currentRoute() });
}

function draw(replacement) {
  if (!replacement) openRoom();
  const focused = document.activeElement;
  notePlace();
  render(document.body, replacement ?? shell());
  document.title = replacement ? "Foxroom" : title();
  dropUnasked();
  // A card that moves to another column is another node, and a button can go with what it settled.
  if (!focused.isConnected && document.activeElement === document.body) {
    const same = focused.dataset.id && document.querySelector(`.card[data-id="${CSS.escape(focused.dataset.id)}"]`);
    (same || document.querySelector(".panel") || nextInView())?.focus({ preventScroll: true });
  }
}

function openRoom() {
  const rooms = load("rooms").data;
  if (!state.route.room && rooms?.length) {
    const likeliest =
      rooms.find(({ id }) => id === recall("room")) ??
      rooms.find(({ id, closed }) => !closed && id !== "mail") ??
      rooms[0];
    go(addressOf({ room: likeliest.id }), { replace: true });
  }
  const room = roomInfo()?.id;
  if (room !== state.feed?.room) {
    state.feed = room ? new Feed(room) : null;
    if (room) remember("room", room);
    if (!state.source.live) state.feed?.open();
  }
  const { feed, route } = state;
  if (feed && route.entry && route !== soughtFor) {
    soughtFor = route;
    feed.seek(route.entry);
  }
}
