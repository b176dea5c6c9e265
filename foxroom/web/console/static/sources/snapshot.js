// The reads of server.js, answered from the data that export.py wrote into the page.
import { phrasesOf, sameName } from "../lib/text.js";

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

function fits(task, { text = "", labels = "", holder, ready }) {
  const has = (name) => task.labels?.some((label) => sameName(label, name.trim()));
  const isInTitle = (word) => folded(task.title ?? "").includes(word);
  return (
    folded(text).split(/\s+/).every(isInTitle) &&
    labels.split(",").filter(Boolean).every(has) &&
    (!holder || sameName(task.owner ?? task.assignee, holder)) &&
    (!ready || (["pending", "accepted"].includes(task.status) && !task.waiting_for))
  );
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
    const all = [...stories, ...board.flatMap(({ tasks }) => tasks)]; // a story that is only proposed is on no board
    return [...new Map(all.map((task) => [task.id, task])).values()];
  }

  function isIn(room, epic) {
    const milestones = found(named(room).epics, epic).milestones.map(({ id }) => id);
    return ({ milestone }) => milestones.includes(milestone);
  }

  return {
    live: false,
    exportedAt: exported_at,
    rooms: () => rooms,
    tasksWithIds: (room, ids) => tasksOf(room).filter(({ id }) => ids.includes(id)),
    workOfEpic: (room, epic) => tasksOf(room).filter(isIn(room, epic)),
    epics: (room) => named(room).epics,

    entries(room, { around }) {
      const { entries } = named(room);
      if (around) found(entries, around);
      return { entries, has_older: false, has_newer: false };
    },

    settled(room, ids) {
      const asked = new Set(ids);
      return named(room).entries.flatMap(({ id, settled }) => (settled && asked.has(id) ? [id] : []));
    },

    thread(room, id) {
      const { entries } = named(room);
      const root = entries.find((entry) => entry.id === id)?.thread ?? id;
      return entries.filter((entry) => entry.id === root || (entry.thread === root && entry.type === "message"));
    },

    board(room, filters, limit) {
      const isInTheEpic = filters.epic ? isIn(room, filters.epic) : () => true;
      return named(room).board.map((column) => {
        const tasks = column.tasks.filter((task) => isInTheEpic(task) && fits(task, filters));
        return { id: column.id, count: tasks.length, tasks: tasks.slice(0, limit) };
      });
    },

    task(room, id) {
      const tasks = tasksOf(room);
      const idsOf = (isRelated) => tasks.filter(isRelated).map((task) => task.id);
      return {
        ...found(tasks, id),
        history: named(room).entries.filter((entry) => entry.task === id),
        subtasks: idsOf(({ parent }) => parent === id),
        needed_by: idsOf(({ depends_on }) => depends_on?.includes(id)),
      };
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
