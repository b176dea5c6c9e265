// Shows a text from the tree that markdown.py made of it. Only the elements and attributes named here get through.
import { h } from "./dom.js";
import { sameName } from "./text.js";

const PLAIN = new Set(["p", "ul", "li", "blockquote", "em", "strong", "s", "hr", "thead", "tbody", "tr"]);
const INLINE = new Set(["a", "code", "em", "strong", "s", "input"]);
const SCHEMES = new Set(["http:", "https:", "mailto:"]);
const NOTABLE = /(https?:\/\/[^\s<>"]*[^\s<>"'.,;:!?)\]]|(?<![\w@/\\])@[\p{L}\p{N}_.:@%+-]*[\p{L}\p{N}])/u;

/** `mentions` are the names that the text really reaches, and `me` is the reader. */
export function prose(text, tree, { mentions = [], me = null } = {}) {
  const isMentioned = (name) => mentions.some((one) => sameName(one.replace(/^@/, ""), name));

  function words(text) {
    return text.split(NOTABLE).map((piece, place) => {
      if (place % 2 === 0) return piece;
      if (!piece.startsWith("@")) return link(piece, piece);
      const name = piece.slice(1);
      return isMentioned(name) ? h("span.mention", { class: sameName(name, me) && "mine" }, piece) : piece;
    });
  }

  function element(node, inLink) {
    if (typeof node === "string") return inLink ? node : words(node);
    const [tag, attributes, ...nodes] = node;
    if (tag === "code") return h("code", null, nodes);
    if (tag === "pre") return h("pre", { tabindex: 0 }, h("code", null, nodes)); // so that keys can scroll it
    if (tag === "input") return box(attributes.checked);
    const children = nodes.map((child) => element(child, inLink || tag === "a"));
    if (tag === "a") return inLink ? children : link(attributes.href, children.length ? children : attributes.href);
    if (tag === "ol") return h("ol", { start: attributes.start }, children);
    if (tag === "table") return h("div.table", null, h("table", null, children));
    if (tag === "th" || tag === "td") return h(tag, { class: attributes.align }, children);
    if (/^h[1-6]$/.test(tag)) return h("p.heading", null, children); // the page's own outline stays the page's
    return PLAIN.has(tag) ? h(tag, null, children) : children;
  }

  return h("div.prose", { dir: "auto" }, tree ? tree.map((node) => element(node, false)) : h("p", null, words(text)));
}

export function wordsOf(tree) {
  const gap = (tag) => (INLINE.has(tag) ? "" : " ");
  return tree.map((node) => (typeof node === "string" ? node : wordsOf(node.slice(2)) + gap(node[0]))).join("");
}

function box(checked) {
  return h("input", { type: "checkbox", checked, disabled: true, "aria-label": checked ? "Done" : "To do" });
}

function link(address, content) {
  // With no base, so that a relative address is no link: it would lead into this server.
  const url = URL.canParse(address) && new URL(address);
  if (!url || !SCHEMES.has(url.protocol)) return [content, content !== address && ` (${address})`];
  return h("a", { href: url.href, title: url.href, target: "_blank", rel: "noopener noreferrer" }, content);
}
