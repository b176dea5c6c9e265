// The views of a room, in the order of their tabs and number keys.
import { state } from "../model/state.js";
import { board } from "./board.js";
import { codePage } from "./code.js";
import { composer } from "./composer.js";
import { epicsPage } from "./epics.js";
import { membersPage } from "./members.js";
import { needsPage } from "./needs.js";
import { panesPage } from "./panes.js";
import { remindersPage } from "./reminders.js";
import { searchPage } from "./search.js";
import { timeline } from "./timeline.js";

const VIEWS = [
  { id: "timeline", name: "Timeline", show: () => timeline(composer()) },
  { id: "needs", name: "Needs you", show: needsPage, live: true },
  { id: "board", name: "Board", show: board },
  { id: "epics", name: "Epics", show: epicsPage },
  { id: "reminders", name: "Reminders", show: remindersPage, live: true },
  { id: "members", name: "Members", show: membersPage },
  { id: "panes", name: "Panes", show: panesPage, live: true },
  { id: "search", name: "Search", show: searchPage },
  { id: "code", name: "Code", show: codePage, live: true },
];

export function views() {
  return VIEWS.filter(({ live }) => state.source.live || !live);
}
