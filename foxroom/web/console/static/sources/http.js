// Requests to the API, with the token.
import { pause } from "../lib/time.js";
import { warn } from "../model/notices.js";
import { changed } from "../model/state.js";
import { givenToken } from "./token.js";

const PATIENCE = 60_000; // a confirmed claim waits for the remote
const RETRY_AFTER = [300, 1200];
const warned = new Set();

/** The API's own failures, and `unreachable` for no answer. Only after a refusal is it certain that nothing was stored. */
class Failure extends Error {
  constructor({ error, message, hint, now }, status = 0) {
    super(message);
    Object.assign(this, { code: error, hint, now, isRefusal: status >= 400 && status < 500 && status !== 401 });
  }
}

export async function request(path, { headers, ...options } = {}) {
  const response = await answered(
    fetch(`/api/${path}`, {
      signal: AbortSignal.timeout(PATIENCE),
      headers: { Authorization: `Bearer ${givenToken()}`, ...headers },
      ...options,
    }),
  );
  if (response.status === 401) changed({ locked: true });
  if (!response.ok) throw new Failure(await answered(response.json()), response.status);
  showWarnings(response, Boolean(headers?.["Idempotency-Key"]));
  return response;
}

export async function get(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value || value === 0);
  return answered((await request(given.length ? `${path}?${new URLSearchParams(given)}` : path)).json());
}

/** Tries once. With a `key`, the server does it once, however often it is called. */
export async function call(method, path, fields = {}, key = null) {
  const headers = { "Content-Type": "application/json", ...(key && { "Idempotency-Key": key }) };
  return answered((await request(path, { method, body: JSON.stringify(fields), headers })).json());
}

/** Tries again if no answer comes. Give a `key` where the reader may try again too, as with a form. */
export async function postOnce(path, fields = {}, key = crypto.randomUUID()) {
  for (const wait of RETRY_AFTER) {
    try {
      return await call("POST", path, fields, key);
    } catch (error) {
      if (error.code !== "unreachable") throw error;
      await pause(wait);
    }
  }
  return call("POST", path, fields, key);
}

/** A write's warnings are always news. Those of a read come with every poll, and are shown once. */
function showWarnings(response, isWrite) {
  for (const warning of JSON.parse(response.headers.get("Foxroom-Warnings") ?? "[]")) {
    if (isWrite || !warned.has(warning)) warn(warning);
    warned.add(warning);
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
