// The reads of server.js, answered from the data that export.py wrote into the page.
import { phrasesOf } from "../lib/text.js";

function folded(text) {
  return text
    .toLowerCase()
    .normalize("NFD")
    .replace(/[\u0300-\u036f]/g, "");
}

/** A line for the file, and then for each room a line of its own and one for each of its entries. */
function parsed(text) {
  const [{ exported_at }, ...records] = text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const rooms = [];
  for (const record of records) {
    if (record.room) rooms.push({ ...record.room, entries: [] });
    else rooms.at(-1).entries.push(record);
  }
  return { exported_at, rooms };
}

export function snapshot(text) {
  const { exported_at, rooms } = parsed(text);

  function named(name) {
    const room = rooms.find(({ id }) => id === name);
    if (!room) throw new Error(`This file has no room ${name}.`);
    return room;
  }

  function found(items, id) {
    const item = items.find((one) => one.id === id);
    if (!item) throw new Error(`This file has nothing with the id ${id}.`);
    return item;
  }

  function tasksOf(room) {
    const { board, epics } = named(room);
    const stories = epics.flatMap(({ milestones }) => milestones).flatMap(({ stories }) => stories);
    return [...board.flatMap(({ tasks }) => tasks), ...stories]; // one that is only proposed is on no board
  }

  return {
    live: false,
    exportedAt: exported_at,
    rooms: () => rooms,
    entries: (room) => ({ entries: named(room).entries, before: null }),
    epics: (room) => named(room).epics,

    thread(room, id) {
      const { entries } = named(room);
      const root = entries.find((entry) => entry.id === id)?.thread ?? id;
      return entries.filter((entry) => entry.id === root || (entry.thread === root && entry.type === "message"));
    },

    board(room, epic, limit) {
      const wanted = epic && new Set(found(named(room).epics, epic).task_ids);
      return named(room).board.map((column) => {
        const tasks = column.tasks.filter(({ id }) => !wanted || wanted.has(id));
        return { id: column.id, count: tasks.length, tasks: tasks.slice(0, limit) };
      });
    },

    task(room, id) {
      return { ...found(tasksOf(room), id), history: named(room).entries.filter((entry) => entry.task === id) };
    },

    search(room, query, limit) {
      const phrases = phrasesOf(folded(query));
      const matches = (room ? [named(room)] : rooms).flatMap(({ id, entries }) => {
        const has = (text) => phrases.every((phrase) => text.includes(phrase));
        const matching = entries.filter((entry) => has(folded(`${entry.subject ?? ""}\n${entry.body}`)));
        return matching.slice(-limit).map((entry) => ({ ...entry, room: id }));
      });
      return matches
        .reverse()
        .sort((one, other) => other.at.localeCompare(one.at))
        .slice(0, limit);
    },
  };
}
