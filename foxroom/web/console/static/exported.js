// The page that `foxroom export --html` writes.
import { start } from "./app.js";
import { restoreTheme } from "./model/theme.js";
import { snapshot } from "./sources/snapshot.js";

restoreTheme();
start(snapshot(document.getElementById("data").textContent));
