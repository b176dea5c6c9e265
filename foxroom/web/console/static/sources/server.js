// Every route that the console uses. snapshot.js answers the same reads from an exported file.
import { call, get, postOnce } from "./http.js";
import { entriesFrom } from "./stream.js";

const MOST_LISTED = 1000;
const MOST_OFFERED = 8;
const MOST_PARSED = 100_000; // characters in a request, which may have a megabyte

function within(room, ...parts) {
  return ["rooms", ...[room, ...parts].map(encodeURIComponent)].join("/");
}

async function treesOf(texts) {
  const batches = [];
  let size = Infinity;
  for (const text of texts) {
    if (size + text.length > MOST_PARSED) {
      batches.push([]);
      size = 0;
    }
    batches.at(-1).push(text);
    size += text.length;
  }
  // Without its tree a text is shown as written, which is better than not at all.
  const parsed = (texts) => call("POST", "markdown", { texts }).catch(() => texts.map(() => null));
  return (await Promise.all(batches.map(parsed))).flat();
}

async function withTrees(entries) {
  const messages = entries.filter(({ type }) => type === "message");
  const trees = await treesOf(messages.map(({ body }) => body));
  messages.forEach((message, place) => (message.tree = trees[place]));
  return entries;
}

export const server = {
  live: true,
  me: () => get("me"),
  rooms: () => get("rooms", { limit: MOST_LISTED }),
  unread: () => get("unread"),
  peers: () => get("peers"),
  status: (room) => get(within(room, "status")),
  members: (room) => get(within(room, "members"), { limit: MOST_LISTED }),
  work: (room) => get(within(room, "work")),
  diff: (room, id) => get(within(room, "tasks", id, "diff")),
  search: async (room, q, limit) => withTrees(await get("search", { room, q, limit })),
  thread: async (room, thread) => withTrees(await get(within(room, "messages"), { thread, limit: MOST_LISTED })),
  settled: (room, ids) => get(within(room, "messages", "settled"), { ids }),
  board: (room, filters, limit) => get(within(room, "board"), { ...filters, limit }),
  tasksWithIds: (room, ids) => get(within(room, "tasks", "lookup"), { ids }),
  epics: (room) => get(within(room, "epics"), { all: true, limit: MOST_LISTED }),
  epic: (room, id) => get(within(room, "epics", id)),
  workOfEpic: (room, epic) => get(within(room, "tasks"), { epic, all: true, limit: MOST_LISTED }),
  answerable: (room, epic) => get(within(room, "epics", epic, "answerable")),
  reminders: (room, all) => get(within(room, "reminders"), { all, limit: MOST_LISTED }),
  cancelable: (room) => get(within(room, "reminders", "cancelable")),
  screen: (room, member) => get(within(room, "members", member, "screen"), { lines: 60 }),

  async needs() {
    const needs = await get("needs");
    await withTrees(needs.flatMap(({ entry }) => entry ?? []));
    return needs;
  },

  /** `where` is `{around, older, newer}`. */
  async entries(room, where) {
    const { trees, ...stretch } = await get(within(room, "timeline"), where);
    stretch.entries.forEach((entry, place) => (entry.tree = trees[place]));
    return stretch;
  },

  async matchingTasks(room, text) {
    const byId = /^[\w-]+$/.test(text) ? server.tasksWithIds(room, [text]) : [];
    return (await Promise.all([byId, get(within(room, "tasks"), { text, limit: MOST_OFFERED })])).flat();
  },

  /** The actions that the reader could take on a task, and the further moves of a story. */
  async possible(room, id, type) {
    const ofAStory = type === "story" ? get(within(room, "stories", id, "moves")) : [];
    const [actions, moves] = await Promise.all([get(within(room, "tasks", id, "actions")), ofAStory]);
    return { actions, moves };
  },

  async *arrivals(room, cursor, stopped) {
    for await (const entries of entriesFrom(within(room, "events"), cursor, stopped)) yield withTrees(entries);
  },

  async task(room, id) {
    const task = await get(within(room, "tasks", id));
    const [[tree]] = await Promise.all([treesOf([task.description]), withTrees(task.history)]);
    return { ...task, tree };
  },

  createRoom: (fields, key) => postOnce("rooms", fields, key),
  send: (room, fields, key) => call("POST", within(room, "messages"), fields, key), // the outbox tries again
  settle: (id, fields, key) => call("POST", `needs/${id}/settle`, fields, key),
  land: (room) => call("POST", within(room, "land")),
  markRead: (room, which) => call("POST", within(room, "messages", "read"), which),
  setCoordinator: (room, fields, key) => postOnce(within(room, "coordinator"), fields, key),
  addTask: (room, fields, key) => postOnce(within(room, "tasks"), fields, key),
  act: (room, id, action, fields, key) => postOnce(within(room, "tasks", id, action), fields, key),
  addStory: (room, fields, key) => postOnce(within(room, "stories"), fields, key),
  moveStory: (room, id, fields, key) => postOnce(within(room, "stories", id, "state"), fields, key),
  answer: (room, question, fields, key) => postOnce(within(room, "epics", "answer"), { question, ...fields }, key),
  addReminder: (room, fields, key) => postOnce(within(room, "reminders"), fields, key),
  cancelReminder: (room, id) => postOnce(within(room, "reminders", id, "cancel")),
};
