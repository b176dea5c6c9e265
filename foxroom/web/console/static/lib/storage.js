// A browser may refuse storage, or have none left. The page then works on, and only forgets on a reload.

const PREFIX = "foxroom ";

export function recall(key, kind = "localStorage") {
  try {
    return JSON.parse(window[kind].getItem(PREFIX + key));
  } catch {
    return null;
  }
}

/** `null` forgets. */
export function remember(key, value, kind = "localStorage") {
  try {
    if (value === null) window[kind].removeItem(PREFIX + key);
    else window[kind].setItem(PREFIX + key, JSON.stringify(value));
  } catch {
    // as above
  }
}

/** The values of all keys that start so. */
export function recallAll(start) {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX + start));
    return keys.map((key) => recall(key.slice(PREFIX.length))).filter(Boolean);
  } catch {
    return [];
  }
}

/** Calls `listener(key, value)` when another tab remembers or forgets something. */
export function onStored(listener) {
  addEventListener("storage", ({ key }) => {
    if (key?.startsWith(PREFIX)) listener(key.slice(PREFIX.length), recall(key.slice(PREFIX.length)));
  });
}
