// The rooms, and the page's own controls.
import { h } from "../lib/dom.js";
import { logo } from "../lib/icons.js";
import { dateAndTime } from "../lib/time.js";
import { load } from "../model/loading.js";
import { needs } from "../model/room.js";
import { addressOf, go } from "../model/route.js";
import { changed, state } from "../model/state.js";
import { nextTheme, theme } from "../model/theme.js";
import { openDialog } from "./dialog.js";
import { showKeys } from "./keys.js";
import { avatar, badge, iconButton } from "./parts.js";

export function unreadRows() {
  return (state.source.live && load("unread").data) || [];
}

export function mayCreateRooms() {
  return state.source.live && !state.me.read_only;
}

export function createRoom() {
  const fields = [
    { name: "name", label: "Name", required: true, hint: "dev" },
    { name: "topic", label: "Topic" },
  ];
  async function submit(values, key) {
    go(addressOf({ room: (await state.source.createRoom(values, key)).id }));
  }
  openDialog({ title: "Create a room", verb: "Create", fields, submit });
}

export function sidebar(rooms) {
  const { me, source } = state;
  const who = me
    ? [
        avatar(me.id),
        h(
          "span.member-name",
          null,
          h("bdi.sender", { title: me.id }, me.id),
          me.read_only && h("span.muted", null, "read-only"),
        ),
      ]
    : h("span.muted", null, "Exported ", dateAndTime(source.exportedAt));
  return h(
    "nav.sidebar",
    { "aria-label": "Rooms", class: state.menuOpen && "open" },
    h(
      "div.brand",
      null,
      logo(),
      h("span.member-name", null, h("strong", null, "Foxroom"), me && h("bdi.muted", null, me.project)),
      iconButton("close", "Close the list of rooms", () => changed({ menuOpen: false }), { class: "narrow-only" }),
    ),
    h("h2", null, "Rooms", mayCreateRooms() && iconButton("add", "Create a room", createRoom)),
    h("ul.rooms", null, rooms.map(roomLink)),
    h("div.me", null, who),
    h(
      "div.controls",
      null,
      iconButton(theme(), `Theme: ${theme()}`, nextTheme),
      iconButton("help", "Keys", showKeys),
      source.signOut && iconButton("leave", "Sign out", source.signOut),
    ),
  );
}

function roomLink({ id, title, closed }) {
  const { unread = 0, capped = false } = unreadRows().find(({ room }) => room === id) ?? {};
  const props = {
    href: addressOf({ room: id }),
    title: title || id,
    class: closed ? "closed" : unread > 0 && "unread",
    "aria-current": id === state.route.room ? "page" : null,
    onclick: () => changed({ menuOpen: false }),
  };
  return h(
    "li",
    { key: id },
    h(
      "a.room",
      props,
      h("span.room-name", null, id),
      needs().some(({ room }) => room === id) &&
        h("span.needs-dot", { role: "img", "aria-label": "needs you", title: "Something needs you" }),
      badge(unread, { capped, what: "unread" }),
    ),
  );
}
