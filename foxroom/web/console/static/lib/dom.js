// Views describe elements with `h`, and `render` changes only what differs, so focus, scroll and typed text stay.
// A string only ever becomes a text node or an attribute's value.
import { visible } from "./text.js";

const SVG = "http://www.w3.org/2000/svg";
const SHOWN = new Set(["title", "aria-label", "placeholder"]);
const NOT_ATTRIBUTES = new Set(["key", "mounted", "updating"]);
const described = new WeakMap();

/**
 * `h("a.chip", {href}, "text")`. Besides attributes and `on…` handlers, `props` takes:
 * `key`, which tells an element from its siblings; `mounted(node)`, called once it is on the page; and
 * `updating(node)`, called before its children change, which returns a function to call afterwards.
 */
export function h(selector, props, ...children) {
  const [tag, ...classes] = selector.split(".");
  const className = [...classes, props?.class].filter(Boolean).join(" ");
  return { tag, props: { ...props, class: className || null }, children: flattened(children) };
}

export function render(parent, ...children) {
  const afterwards = [];
  patchChildren(parent, flattened(children), afterwards);
  for (const step of afterwards) step();
}

function flattened(children) {
  return children
    .flat(Infinity)
    .filter((child) => child || child === 0)
    .map((child) => (typeof child === "object" ? child : String(child)));
}

function identity(child) {
  return typeof child === "string" ? "" : `${child.tag} ${child.props.key ?? child.props.class?.split(" ")[0]}`;
}

function patchChildren(parent, children, afterwards) {
  const spare = Map.groupBy(parent.childNodes, (node) => described.has(node) && identity(described.get(node)));
  const nodes = children.map((child) => spare.get(identity(child))?.shift() ?? create(parent, child, afterwards));
  // Removing comes first, so that a node which stays need not move: that would cost it its focus.
  for (const left of spare.values()) for (const node of left) node.remove();
  let next = parent.firstChild;
  nodes.forEach((node, place) => {
    if (node === next) next = node.nextSibling;
    else parent.insertBefore(node, next);
    patch(node, children[place], afterwards);
  });
}

function create(parent, child, afterwards) {
  if (typeof child === "string") return document.createTextNode("");
  const node = document.createElementNS(child.tag === "svg" ? SVG : parent.namespaceURI, child.tag);
  if (child.props.mounted) afterwards.push(() => child.props.mounted(node));
  return node;
}

function patch(node, child, afterwards) {
  const before = described.get(node);
  if (before === child) return;
  described.set(node, child);
  if (typeof child === "string") {
    node.data = visible(child);
    return;
  }
  if (child.props.updating) afterwards.push(child.props.updating(node));
  patchChildren(node, child.children, afterwards);
  for (const name in { ...before?.props, ...child.props }) {
    const value = child.props[name];
    if (name === "value" && node.tagName !== "PROGRESS") {
      if (node.value !== value) node.value = value;
    } else if (value !== before?.props[name] && !NOT_ATTRIBUTES.has(name)) setProp(node, name, value);
  }
}

function setProp(node, name, value) {
  // A handler that returned false would cancel its event.
  if (name.startsWith("on")) node[name] = value && ((event) => void value(event));
  else if (name === "checked") node.checked = value;
  else if (value == null || (value === false && !name.startsWith("aria-"))) node.removeAttribute(name);
  else node.setAttribute(name, SHOWN.has(name) ? visible(String(value)) : value);
}
