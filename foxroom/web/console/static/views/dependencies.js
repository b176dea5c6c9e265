// A picture of what waits for what. An arrow leads from a piece of work to each that depends on it.
import { h } from "../lib/dom.js";
import { inLayers } from "../lib/layers.js";
import { label, shortened } from "../lib/text.js";
import { beside } from "../model/route.js";
import { tasksNamed } from "./task_links.js";
import { toneOf } from "./task_tags.js";

const BOX = { width: 184, height: 46, letters: 22 };
const GAP = { x: 44, y: 12 };
const MARGIN = 3; // for the outline of the focus
const MOST_DRAWN = 150;

/** Draws the work that has a dependency or is one, with what it needs from outside the epic. */
export function dependencyPicture(work) {
  const needed = new Set(work.flatMap(({ depends_on = [] }) => depends_on));
  const linked = work.filter(({ id, depends_on }) => depends_on?.length || needed.has(id));
  if (!linked.length) return null;
  const drawn = linked.slice(0, MOST_DRAWN);
  const own = new Set(work.map(({ id }) => id));
  const outside = new Set(drawn.flatMap(({ depends_on = [] }) => depends_on).filter((id) => !own.has(id)));
  const strangers = tasksNamed([...outside]).map((task) => ({ ...task, depends_on: [], isOutside: true }));
  return h(
    "section.milestone",
    { key: "dependencies", "aria-label": "Dependencies" },
    h("h4", null, "Dependencies"),
    h("div.picture", null, picture(inLayers([...strangers, ...drawn]))),
    linked.length > MOST_DRAWN && h("p.muted", null, `Only the oldest ${MOST_DRAWN} are drawn.`),
  );
}

function picture(layers) {
  const boxes = layers.flatMap((layer, column) =>
    layer.map((task, row) => ({
      task,
      x: MARGIN + column * (BOX.width + GAP.x),
      y: MARGIN + row * (BOX.height + GAP.y),
    })),
  );
  const byId = new Map(boxes.map((box) => [box.task.id, box]));
  const arrowsTo = (box) => (box.task.depends_on ?? []).map((id) => byId.has(id) && arrow(byId.get(id), box));
  const width = Math.max(...boxes.map(({ x }) => x)) + BOX.width + MARGIN;
  const height = Math.max(...boxes.map(({ y }) => y)) + BOX.height + MARGIN;
  return h("svg", { width, height }, boxes.map(arrowsTo), boxes.map(boxView));
}

function arrow(from, to) {
  const [startX, startY] = [from.x + BOX.width, from.y + BOX.height / 2];
  const [endX, endY] = [to.x, to.y + BOX.height / 2];
  const bend = GAP.x / 2;
  const curve = `M${startX} ${startY}C${startX + bend} ${startY} ${endX - bend} ${endY} ${endX} ${endY}`;
  const holds = to.task.waiting_for?.includes(from.task.id);
  return h("path.arrow", { class: holds && "holds", d: `${curve}m-6 -4l6 4l-6 4` });
}

function boxView({ task, x, y }) {
  const { id, title, status, owner, assignee, isOutside } = task;
  const note = [status && label(status), isOutside ? "not in this epic" : (owner ?? assignee)]
    .filter(Boolean)
    .join(", ");
  return h(
    "a.node",
    { key: id, href: beside({ task: id }), class: toneOf(status), transform: `translate(${x} ${y})` },
    h("title", null, title),
    h("rect", { width: BOX.width, height: BOX.height, rx: 8, class: isOutside && "outside" }),
    h(
      "svg", // which clips a text of wide letters
      { x: 10, width: BOX.width - 16, height: BOX.height },
      h("text", { y: 19 }, shortened(title, BOX.letters)),
      h("text.note", { y: 36 }, shortened(note, BOX.letters + 4)),
    ),
  );
}
