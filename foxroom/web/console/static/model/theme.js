import { recall, remember } from "../lib/storage.js";
import { changed } from "./state.js";

const THEMES = ["system", "light", "dark"];

export function theme() {
  return document.documentElement.dataset.theme;
}

export function restoreTheme() {
  document.documentElement.dataset.theme = THEMES.find((name) => name === recall("theme")) ?? "system";
}

export function nextTheme() {
  document.documentElement.dataset.theme = THEMES[(THEMES.indexOf(theme()) + 1) % THEMES.length];
  remember("theme", theme());
  changed();
}
