// Arranges work in columns, so that each piece stands to the right of all that it depends on.

/** Returns the columns. Those in a cycle, and all that wait for them, share the last one. */
export function inLayers(tasks) {
  const layers = [];
  const rows = new Map(); // of those that are placed
  let left = tasks;
  while (left.length) {
    const waiting = new Set(left.map(({ id }) => id));
    const free = left.filter(({ depends_on = [] }) => !depends_on.some((id) => waiting.has(id)));
    // Beside what it depends on, so that few lines cross.
    const wantedRow = ({ depends_on = [] }) =>
      Math.min(tasks.length, ...depends_on.map((id) => rows.get(id) ?? Infinity));
    const layer = (free.length ? free : left).toSorted((one, other) => wantedRow(one) - wantedRow(other));
    layer.forEach(({ id }, row) => rows.set(id, row));
    layers.push(layer);
    left = left.filter(({ id }) => !rows.has(id));
  }
  return layers;
}
