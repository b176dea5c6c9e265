// The whole page: rooms on the left, the open view in the middle, and beside it a panel or the room at a glance.
import { h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { label } from "../lib/text.js";
import { load } from "../model/loading.js";
import { needs, roomInfo, roomStatus } from "../model/room.js";
import { addressOf } from "../model/route.js";
import { changed, state } from "../model/state.js";
import { dialogView } from "./dialog.js";
import { membersAtAGlance } from "./members.js";
import { needsAtAGlance } from "./needs.js";
import { notices } from "./notices.js";
import { attempt, badge, button, empty, iconButton, loaded, tag } from "./parts.js";
import { createRoom, mayCreateRooms, sidebar, unreadRows } from "./sidebar.js";
import { views } from "./tabs.js";
import { taskPanel } from "./task.js";
import { threadPanel } from "./thread.js";

const CONNECTION = { connecting: "Connecting…", live: "Live", lost: "Reconnecting…" };

export function shell() {
  const rooms = load("rooms");
  const skip = button("Skip to the view", () => document.querySelector("main").focus(), { class: "skip" });
  const content = loaded(rooms, (all) => (roomInfo() ? room(roomInfo()) : noRoom(all)));
  return [
    skip,
    h("div.app", null, sidebar(rooms.data ?? []), h("div.stage", { inert: state.menuOpen }, content)),
    notices(),
    dialogView(),
  ];
}

export function title() {
  const unread = unreadRows().reduce((sum, row) => sum + row.unread, 0);
  const count = unread > 99 ? "(99+) " : unread ? `(${unread}) ` : "";
  return count + [roomInfo()?.id, "Foxroom"].filter(Boolean).join(" · ");
}

function noRoom(rooms) {
  const why = rooms.length
    ? empty("warning", `There is no room ${state.route.room}`, "Choose one from the list.")
    : empty("timeline", "No rooms yet", "To start one with agents in it: foxroom up claude codex");
  return [
    h("header.top", null, h("div.top-row", null, menuButton())),
    h(
      "main.centered",
      { tabindex: -1 },
      why,
      mayCreateRooms() && button("Create a room", createRoom, { class: "primary" }),
    ),
  ];
}

function menuButton() {
  function open() {
    changed({ menuOpen: true });
    queueMicrotask(() => document.querySelector(".sidebar [aria-current], .sidebar button").focus());
  }
  const withNews = [...unreadRows().filter(({ unread }) => unread > 0), ...needs()];
  const elsewhere = withNews.some(({ room }) => room !== state.route.room);
  return iconButton("menu", "Rooms", open, { class: `narrow-only ${elsewhere ? "has-news" : ""}` });
}

function room(info) {
  const { route, source } = state;
  const view = views().find(({ id }) => id === route.view) ?? views()[0];
  const panel = route.thread ? threadPanel(route.thread) : route.task && taskPanel(route.task);
  const glance =
    view.id === "timeline" &&
    h("aside.glance", { "aria-label": "At a glance" }, source.live && needsAtAGlance(), membersAtAGlance());
  return [
    h(
      "header.top",
      null,
      heading(info),
      h(
        "nav.tabs",
        { "aria-label": "Views" },
        views().map((one) => tab(one, one === view)),
      ),
    ),
    h(
      "div.split",
      { class: panel && "with-panel" },
      h("main", { key: `${info.id} ${view.id}`, tabindex: -1 }, view.show()),
      panel || glance,
    ),
  ];
}

function heading({ id, title, topic, closed, mode }) {
  const { source, connection, me } = state;
  const mayMark = source.live && !me.read_only && unreadRows().some(({ room, unread }) => room === id && unread > 0);
  const speaker = source.live && mode !== "open" && roomStatus()?.speaker;
  const about = [title, topic].filter(Boolean).join(" · ");
  return h(
    "div.top-row",
    null,
    menuButton(),
    h("h1", null, id),
    closed && tag("Closed", "red"),
    mode !== "open" && tag(label(mode), "blue"),
    speaker && tag(`${speaker} has the floor`, "blue"),
    h("p.topic", { title: about, dir: "auto" }, about),
    mayMark && button("Mark all read", () => attempt(() => source.markRead(id, { all: true })), { class: "quiet" }),
    source.live && h("span.presence.connection", { role: "status", class: connection }, CONNECTION[connection]),
  );
}

function tab({ id, name }, isOpen) {
  const props = {
    key: id,
    title: name,
    href: addressOf({ room: state.route.room, view: id }),
    "aria-current": isOpen ? "page" : null,
  };
  return h(
    "a.tab",
    props,
    icon(id),
    h("span.tab-name", null, name),
    id === "needs" && badge(needs().length, { what: "waiting", tone: "accent" }),
  );
}
