// The token. Each tab keeps its own, a new tab gets the latest, and signing out ends them all.
import { onStored, recall, remember } from "../lib/storage.js";

const OF_THIS_TAB = "sessionStorage";
let token = null;

/** Moves the token from the address to the browser's storage. */
export function takeToken() {
  const given = new URLSearchParams(location.search).get("token");
  if (location.search) history.replaceState(null, "", `/${location.hash}`);
  if (given) keepToken(given);
  else token = ownToken() ?? recall("token");
  onStored((slot) => slot === "signed out" && location.reload());
}

export function keepToken(given) {
  token = given;
  remember("token", token);
  remember("token", token, OF_THIS_TAB);
  remember("signed out", recall("signed out"), OF_THIS_TAB);
}

export function forgetTokens() {
  keepToken(null);
  remember("signed out", Date.now());
}

/** Null if none was given. */
export function givenToken() {
  return token;
}

/** Anything else cannot be a token, and could not go into a header. */
export function hasToken() {
  return /^[\w-]+$/.test(token ?? "");
}

/** It counts only if no tab has signed out since it was given. */
function ownToken() {
  if (recall("signed out", OF_THIS_TAB) !== recall("signed out")) remember("token", null, OF_THIS_TAB);
  return recall("token", OF_THIS_TAB);
}
