// The page that `foxroom serve` serves.
import { start } from "./app.js";
import { h } from "./lib/dom.js";
import { pause } from "./lib/time.js";
import { shareDrafts } from "./model/drafts.js";
import { keepLive } from "./model/live.js";
import { markWhatIsSeen } from "./model/reading.js";
import { changed, state } from "./model/state.js";
import { restoreTheme } from "./model/theme.js";
import { hasToken, keepToken, takeToken } from "./sources/http.js";
import { server } from "./sources/server.js";
import { loaded } from "./views/parts.js";
import { signIn } from "./views/sign_in.js";

let whyNotIn = null;

function changeToken(token) {
  keepToken(token);
  location.reload();
}

function beforeTheRooms() {
  if (state.locked) return signIn(hasToken(), changeToken);
  return state.me ? null : h("main.centered", null, loaded({ error: whyNotIn }));
}

restoreTheme();
takeToken();
state.locked = !hasToken();
start({ ...server, signOut: () => changeToken(null) }, beforeTheRooms);
while (!state.me && !state.locked) {
  try {
    changed({ me: await server.me() });
  } catch (error) {
    whyNotIn = error;
    changed();
    await pause(1000);
  }
}
keepLive();
shareDrafts();
markWhatIsSeen();
changed();
