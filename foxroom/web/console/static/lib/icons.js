import { h } from "./dom.js";

const RING = "M3 12a9 9 0 1 0 18 0a9 9 0 1 0-18 0";
const STROKES = {
  timeline: "M4 5h16v11H10l-4 4v-4H4z",
  needs: "M4 13l2-8h12l2 8v6H4zM4 13h5l1 2h4l1-2h5",
  board: "M4 5h4v14H4zM10 5h4v8h-4zM16 5h4v11h-4z",
  epics: "M6 21V4M6 5h13l-3 4 3 4H6",
  reminders: `${RING}M12 7v5l3 2`,
  members: "M6 8a3 3 0 1 0 6 0a3 3 0 1 0-6 0M3 19c0-7 12-7 12 0M16 5c3 1 3 5 0 6M18 14c2 1 3 2 3 5",
  panes: "M3 5h18v14H3zM7 10l3 2-3 2M12 15h4",
  code: "M8 7l-5 5 5 5M16 7l5 5-5 5M13.5 5l-3 14",
  search: "M4 11a7 7 0 1 0 14 0a7 7 0 1 0-14 0M16 16l5 5",
  reply: "M9 6l-5 5 5 5M4 11h10c4 0 6 2 6 7",
  send: "M12 19V5M6 11l6-6 6 6",
  down: "M12 5v14M6 13l6 6 6-6",
  add: "M12 5v14M5 12h14",
  close: "M6 6l12 12M18 6L6 18",
  check: "M5 13l4 4L19 7",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  menu: "M4 7h16M4 12h16M4 17h16",
  event: "M10 12a2 2 0 1 0 4 0a2 2 0 1 0-4 0",
  warning: "M12 4l9 16H3zM12 10v4M12 17v.1",
  help: `${RING}M9.5 9.5c0-3 5-3 5 0c0 2-2.5 2-2.5 4M12 17v.1`,
  leave: "M10 4H5v16h5M15 8l4 4-4 4M9 12h10",
  system: "M3 5h18v11H3zM9 20h6M12 16v4",
  light: "M8 12a4 4 0 1 0 8 0a4 4 0 1 0-8 0M12 2v2M12 20v2M2 12h2M20 12h2M5 5l1 1M18 18l1 1M5 19l1-1M18 6l1-1",
  dark: "M20 14A8 8 0 1 1 10 4a7 7 0 0 0 10 10",
};

export function icon(name) {
  return h("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": true }, h("path", { d: STROKES[name] }));
}

export function logo() {
  return h(
    "svg.logo",
    { viewBox: "0 0 32 32", "aria-hidden": true },
    h("path", { fill: "#ea6a1f", d: "M3 3l9 6h8l9-6 1 15-14 12L2 18z" }),
    h("path", { fill: "#fbe9d9", d: "M2 18l9 1 5 7 5-7 9-1-14 12z" }),
    h("path", { fill: "#3a1d0b", d: "M9 15l4 1v2zM23 15l-4 1v2zM13.5 26h5L16 30z" }),
  );
}
