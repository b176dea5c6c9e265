// What several views need to know of the open room.
import { sameName } from "../lib/text.js";
import { load } from "./loading.js";
import { isMe, state } from "./state.js";

export function roomInfo() {
  return load("rooms").data?.find(({ id }) => id === state.route.room);
}

export function roomStatus() {
  return load("status", state.route.room).data;
}

/** What needs the reader, in all rooms. */
export function needs() {
  return (state.source.live && load("needs").data) || [];
}

/** With their presence, where that is known. */
export function roomMembers() {
  return (state.source.live && load("members", state.route.room).data) || roomInfo().members;
}

export function memberNamed(name) {
  return roomInfo()?.members.find(({ id }) => sameName(id, name));
}

/** Why no control that writes is shown, or null if they are. */
export function whyReadOnly() {
  if (!state.source.live) return "This is a copy of the room.";
  if (state.me.read_only) return "This token can only read.";
  if (roomInfo()?.closed) return "This room is closed.";
  return memberNamed(state.me.id)?.read_only ? "You can only read in this room." : null;
}

export function canWrite() {
  return whyReadOnly() === null;
}

export function coordinates() {
  return canWrite() && isMe(roomInfo()?.coordinator);
}
