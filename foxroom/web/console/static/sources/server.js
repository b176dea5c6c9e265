// Every route that the console uses. snapshot.js answers the same reads from an exported file.
import { call, get, getPage, postOnce } from "./http.js";
import { entriesFrom } from "./stream.js";

const PAGE = 100;
const MOST_LISTED = 1000;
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
  inbox: async (room) => withTrees(await get(within(room, "inbox"), { limit: PAGE })),
  inboxIds: async (room) => (await get(within(room, "inbox"), { limit: MOST_LISTED })).map(({ id }) => id),
  search: async (room, q, limit) => withTrees(await get("search", { room, q, limit })),
  thread: async (room, thread) => withTrees(await get(within(room, "messages"), { thread, limit: MOST_LISTED })),
  entry: async (room, id) => (await withTrees([await get(within(room, "messages", id))]))[0],
  board: (room, epic, limit) => get(within(room, "board"), { epic, limit }),
  actions: (room, id) => get(within(room, "tasks", id, "actions")),
  epics: (room) => get(within(room, "epics"), { all: true, limit: MOST_LISTED }),
  reminders: (room, all) => get(within(room, "reminders"), { all, limit: MOST_LISTED }),
  screen: (room, member) => get(within(room, "members", member, "screen"), { lines: 60 }),

  async entries(room, before = null) {
    const { items, more, headers } = await getPage(within(room, "messages"), { before, limit: PAGE });
    return { entries: await withTrees(items), before: more ? items[0].id : null, cursor: headers.get("Last-Event-ID") };
  },

  async *arrivals(room, cursor, stopped) {
    for await (const entries of entriesFrom(within(room, "events"), cursor, stopped)) yield withTrees(entries);
  },

  async task(room, id) {
    const task = await get(within(room, "tasks", id));
    const [[tree]] = await Promise.all([treesOf([task.description]), withTrees(task.history)]);
    return { ...task, tree };
  },

  createRoom: (fields) => postOnce("rooms", fields),
  send: (room, fields) => postOnce(within(room, "messages"), fields),
  ack: (room, id) => postOnce(within(room, "messages", id, "ack")),
  resolve: (room, id) => postOnce(within(room, "messages", "resolve"), { id }),
  markRead: (room, which) => call("POST", within(room, "messages", "read"), which),
  takeOver: (room, name) => call("PUT", within(room, "coordinator"), { name, force: true }),
  addTask: (room, fields) => postOnce(within(room, "tasks"), fields),
  act: (room, id, action, fields) => postOnce(within(room, "tasks", id, action), fields),
  answer: (room, question, fields) => postOnce(within(room, "epics", "answer"), { question, ...fields }),
  addReminder: (room, fields) => postOnce(within(room, "reminders"), fields),
  cancelReminder: (room, id) => postOnce(within(room, "reminders", id, "cancel")),
};
