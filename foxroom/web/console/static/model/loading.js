// Views ask for data as they draw. What they no longer ask for is dropped, and the rest is kept fresh.
import { changed, state } from "./state.js";

let loads = new Map();
let asked = new Map();

/** `{data, error}` of a call to the source, both empty at first. The last data stays while new data is fetched. */
export function load(method, ...parameters) {
  const key = JSON.stringify([method, parameters]);
  let found = asked.get(key) ?? loads.get(key);
  if (!found) fetchInto((found = { method, parameters }));
  asked.set(key, found);
  return found;
}

export function dropUnasked() {
  [loads, asked] = [asked, new Map()];
}

/** Those of these methods, or all. */
export function reload(...methods) {
  const wanted = [...loads.values()].filter(({ method }) => !methods.length || methods.includes(method));
  return Promise.all(wanted.map(fetchInto));
}

/** All, one after another. At once they would take the browser's few connections, which a new entry needs too. */
export async function reloadInTurn() {
  for (const found of [...loads.values()]) await fetchInto(found);
}

/** One call at a time, so that answers keep their order and a busy room cannot pile requests up. */
function fetchInto(found) {
  found.waiting ??= (found.running ?? Promise.resolve()).then(async () => {
    [found.running, found.waiting] = [found.waiting, null];
    try {
      Object.assign(found, { data: await state.source[found.method](...found.parameters), error: null });
    } catch (error) {
      found.error = error;
    }
    changed();
  });
  return found.waiting;
}
