// The characters that foxroom.core.text spells out: controls, and those that hide or reorder text.
const HIDDEN =
  /[\0-\x08\x0b-\x1f\x7f-\x9f\xad\u061c\u180e\u200b\u200e\u200f\u2028-\u202e\u2060-\u206f\ud800-\udfff\ufeff\ufff9-\ufffb\u{e0000}-\u{e007f}]/gu;

export function visible(text) {
  const spelled = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return text.replaceAll("\r\n", "\n").replace(HIDDEN, (found) => found.split("").map(spelled).join(""));
}

export function sameName(one, other) {
  return Boolean(one && other) && one.toLowerCase() === other.toLowerCase();
}

export function counted(count, one, many = `${one}s`) {
  return `${count.toLocaleString()} ${count === 1 ? one : many}`;
}

/** `in_progress` as "In progress". */
export function label(word) {
  return word.charAt(0).toUpperCase() + word.slice(1).replaceAll("_", " ");
}

export function shortened(text, most) {
  const letters = [
    ...text
      .slice(0, 4 * most)
      .replace(/\s+/g, " ")
      .trim(),
  ];
  return letters.slice(0, most).join("") + (letters.length > most ? "…" : "");
}

/** A query's words and "quoted phrases". */
export function phrasesOf(query) {
  const found = [...query.matchAll(/"([^"]+)"|(\S+)/g)].map(([, quoted, bare]) => quoted ?? bare);
  return found.map((phrase) => phrase.replace(/(?<=.)\*$/, ""));
}
