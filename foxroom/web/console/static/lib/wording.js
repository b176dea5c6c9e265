// The library words its failures for the command line. Here they name what is on the page.
const SENTENCE_ENDS = /(?<=[.!?] |\n)/;
const COMMAND = /\b(?:foxroom|git) [a-z]/;
const OPTION = /(?<![\w'"-])--([a-z][a-z-]*)(?: [A-Z]+\b)?|`([a-z_]+)`/g;

/** Puts the labels of `fields` in place of options. Advice on an option that the page lacks is left out. */
export function inOurWords({ message, hint }, fields = []) {
  const labelOf = (option) => fields.find(({ name }) => name === option.replaceAll("-", "_"))?.label;

  function respelled(sentence) {
    if (COMMAND.test(sentence)) return sentence; // it can be run as it is
    return sentence.replace(OPTION, (found, flag, name) =>
      labelOf(flag ?? name) ? `"${labelOf(flag ?? name)}"` : found,
    );
  }

  const applies = (sentence) => COMMAND.test(sentence) || !/ --[a-z]/.test(sentence);
  const sentences = (text) => (text || "").split(SENTENCE_ENDS).map(respelled);
  return { message: sentences(message).join(""), hint: sentences(hint).filter(applies).join("").trim() };
}
