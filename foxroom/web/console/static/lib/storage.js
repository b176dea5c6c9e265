// A browser may refuse storage, or have none left. The page then works on, and only forgets on a reload.

export function recall(key, kind = "localStorage") {
  try {
    return JSON.parse(window[kind].getItem(`foxroom ${key}`));
  } catch {
    return null;
  }
}

/** `null` forgets. */
export function remember(key, value, kind = "localStorage") {
  try {
    if (value === null) window[kind].removeItem(`foxroom ${key}`);
    else window[kind].setItem(`foxroom ${key}`, JSON.stringify(value));
  } catch {
    // as above
  }
}
