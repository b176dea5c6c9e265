// The page that `foxroom serve` serves.
import { start } from "./app.js";
import { h } from "./lib/dom.js";
import { pause } from "./lib/time.js";
import { shareDrafts } from "./model/drafts.js";
import { keepLive } from "./model/live.js";
import { openOutbox } from "./model/outbox.js";
import { markWhatIsSeen } from "./model/reading.js";
import { changed, state } from "./model/state.js";
import { restoreTheme } from "./model/theme.js";
import { server } from "./sources/server.js";
import { forgetTokens, givenToken, hasToken, keepToken, takeToken } from "./sources/token.js";
import { loaded } from "./views/parts.js";
import { signIn } from "./views/sign_in.js";

let whyNotIn = null;

function changeToken(token) {
  keepToken(token);
  location.reload();
}

function signOut() {
  forgetTokens();
  location.reload();
}

function beforeTheRooms() {
  if (state.locked) return signIn(givenToken() !== null, changeToken);
  return state.me ? null : h("main.centered", null, loaded({ error: whyNotIn }));
}

restoreTheme();
takeToken();
state.locked = !hasToken();
start({ ...server, signOut }, beforeTheRooms);
while (!state.me && !state.locked) {
  try {
    changed({ me: await server.me() });
  } catch (error) {
    whyNotIn = error;
    changed();
    await pause(1000);
  }
}
if (state.me) {
  keepLive();
  shareDrafts();
  openOutbox();
  markWhatIsSeen();
  changed();
}
