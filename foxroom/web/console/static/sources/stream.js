// Server-sent events through fetch, since EventSource cannot send a token.
import { request } from "./http.js";

const LONGEST_SILENCE = 30_000; // the server speaks every ten seconds

/** Yields the entries that came together, which may be none, until the connection ends. */
export async function* entriesFrom(path, cursor, stopped) {
  const silence = new AbortController();
  const signal = AbortSignal.any([stopped, silence.signal]);
  const response = await request(path, { signal, headers: cursor ? { "Last-Event-ID": cursor } : {} });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  try {
    for (;;) {
      const timer = setTimeout(() => silence.abort(), LONGEST_SILENCE);
      const { done, value } = await reader.read().finally(() => clearTimeout(timer));
      if (done) return;
      const lines = (rest + value).split("\n");
      rest = lines.pop();
      yield lines.filter((line) => line.startsWith("data:")).map((line) => JSON.parse(line.slice("data:".length)));
    }
  } finally {
    silence.abort();
  }
}
