// Requests to the API, with the token.
import { recall, remember } from "../lib/storage.js";
import { pause } from "../lib/time.js";
import { changed } from "../model/state.js";

const PATIENCE = 60_000; // a confirmed claim waits for the remote
const RETRY_AFTER = [300, 1200];
const KEY_LASTS = 3_600_000;
let token = null;

/** The API's own failures, and `unreachable` for no answer. */
export class Failure extends Error {
  constructor({ error, message, hint }) {
    super(message);
    Object.assign(this, { code: error, hint });
  }
}

/** Moves the token from the address to the browser's storage. Each tab keeps its own, and a new one gets the latest. */
export function takeToken() {
  const given = new URLSearchParams(location.search).get("token");
  if (location.search) history.replaceState(null, "", `/${location.hash}`);
  if (given) keepToken(given);
  else token = recall("token", "sessionStorage") ?? recall("token");
}

export function keepToken(given) {
  token = given;
  remember("token", token, "sessionStorage");
  remember("token", token);
}

export function hasToken() {
  return /^[\w-]+$/.test(token ?? "");
}

export async function request(path, { headers, ...options } = {}) {
  const response = await answered(
    fetch(`/api/${path}`, {
      signal: AbortSignal.timeout(PATIENCE),
      headers: { Authorization: `Bearer ${token}`, ...headers },
      ...options,
    }),
  );
  if (response.status === 401) changed({ locked: true });
  if (!response.ok) throw new Failure(await answered(response.json()));
  return response;
}

export async function get(path, query = {}) {
  return (await getPage(path, query)).items;
}

export async function getPage(path, query) {
  const given = Object.entries(query).filter(([, value]) => value);
  const response = await request(given.length ? `${path}?${new URLSearchParams(given)}` : path);
  return { items: await answered(response.json()), more: response.headers.has("Link"), headers: response.headers };
}

/** For a request that may be repeated with no harm. */
export async function call(method, path, fields = {}, headers = {}) {
  const options = { method, body: JSON.stringify(fields), headers: { "Content-Type": "application/json", ...headers } };
  return answered((await request(path, options)).json());
}

/** A request with no answer may have been stored. So it keeps its key, also over a reload, until it gets one. */
export async function postOnce(path, fields = {}) {
  const [slot, body] = [`unanswered ${path} ${fields.reply_to}`, JSON.stringify(fields)];
  const earlier = recall(slot);
  const key = earlier?.body === body && Date.now() - earlier.at < KEY_LASTS ? earlier.key : crypto.randomUUID();
  remember(slot, { body, key, at: Date.now() });
  for (let attempt = 0; ; attempt++) {
    try {
      const result = await call("POST", path, fields, { "Idempotency-Key": key });
      remember(slot, null);
      return result;
    } catch (error) {
      if (error.code !== "unreachable") remember(slot, null);
      if (error.code !== "unreachable" || attempt === RETRY_AFTER.length) throw error;
      await pause(RETRY_AFTER[attempt]);
    }
  }
}

async function answered(promise) {
  try {
    return await promise;
  } catch {
    const hint = "Check that foxroom serve is running, then try again.";
    throw new Failure({ error: "unreachable", message: "The server did not answer.", hint });
  }
}
