"""The stream of a room's entries."""

import asyncio
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing

import pytest
from sandboxes import message
from serving import DEV, running_server, serve  # noqa: F401

from foxroom.api.serving import Serving
from foxroom.store.lock import Lock
from foxroom.web import streams


def test_a_stream_has_its_own_room_from_any_process_worktree_or_pull(work, other, server):
    work.room("ann").send("Before")
    stream = server.stream()
    work.project("ann").create_room("ops").send("Elsewhere")
    server.post(f"{DEV}/messages", {"text": "Over\nHTTP"})
    assert stream.until("Over\nHTTP") == ["Over\nHTTP"]
    work.worktree("feature").fox("send", "dev", "From a worktree", "--as", "ann")
    assert stream.until("From a worktree") == ["From a worktree"]
    other.room("bob").send("From a clone")
    other.commit_all()
    other.git("push", "--quiet")
    work.git("pull", "--quiet")
    assert stream.until("From a clone") == ["From a clone"]


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_client_resumes_after_a_restart_with_its_token_and_misses_nothing(work, server, how):
    stream = server.stream()
    seen = work.room("ann").send("Seen")
    stream.until("Seen")
    assert server.stop(how) == (-how if how == signal.SIGKILL else 0)
    work.room("ann").send("Missed")
    work.add_segment("late", message("late", "With an old clock"))
    again = serve(work, "--as", "lead", port=server.port)
    assert (again.url, server.process.output) == (server.url, f"{server.url}\n")
    stream = server.stream(after=seen.id)
    work.room("bob").send("Live")
    assert stream.until("Live") == ["Missed", "With an old clock", "Live"]


def test_the_newest_page_says_where_the_stream_goes_on(work, server):
    work.room("ann").send("Newest")
    work.add_segment("late", message("late", "With an old clock"))
    page = server.request("GET", f"{DEV}/messages?limit=1")
    assert (page.data[0]["body"], page.headers["Last-Event-ID"]) == ("Newest", "late")
    work.room("ann").send("Next")
    assert server.stream(after="late").until("Next") == ["Next"]
    assert server.request("GET", f"{DEV}/events", headers={"Last-Event-ID": "unknown"}).status == 404
    assert server.request("HEAD", f"{DEV}/events").status == 200


def test_streams_that_open_amid_writes_each_get_every_entry_once(work, server):
    work.allow_floods()
    start = work.room("ann").send("Start")
    with ThreadPoolExecutor() as pool:
        writers = [pool.submit(work.room(name).send, f"{name} {n}") for n in range(60) for name in ("ann", "bob")]
        opened = [server.stream(after=start.id) for _ in range(20)]
    work.room("ann").send("End")
    assert len({writer.result().id for writer in writers}) == 120
    expected = [entry.body for entry in work.room().read(after=start.id, limit=None)]
    assert all(stream.until("End") == expected for stream in opened)


def test_a_stalled_client_holds_up_no_other_and_not_the_end(work, server):
    stalled, never_read, live = server.stream(), server.stream(), server.stream()
    bulk = [message(f"bulk{n}", f"{n} " + "x" * 60_000, clock=n + 1) for n in range(200)]
    work.add_segment("bulk", *bulk)
    work.room("ann").send("End")
    expected = [*(event["body"] for event in bulk), "End"]
    assert live.until("End") == expected
    assert stalled.until("End") == expected
    assert server.stop() == 0
    assert list(live) == [] and not never_read.response.isclosed()
    assert server.process.output == f"{server.url}\n"


def test_the_server_ends_though_a_suspended_process_has_the_lock(work, server):
    server.post(f"{DEV}/messages", {"text": "Hi"})
    with Lock(str(work.state_folder), print):
        assert server.stop() == 0


def test_a_quiet_stream_has_its_place_and_heartbeats(work, monkeypatch):
    monkeypatch.setattr(streams, "HEARTBEAT", 0.01)
    project = work.project("ann")
    now = streams.Stream("dev", Serving(project).browse("dev").last_entry())

    async def first_frames():
        async with aclosing(streams.Streams(project, asyncio.to_thread).frames(now, lambda: True)) as frames:
            return [await anext(frames) for _ in range(3)]

    greeting, *later = asyncio.run(first_frames())
    assert greeting.endswith(f"\nid: {now.after}\n\n".encode()) and b"data" not in greeting
    assert later == [b": heartbeat\n\n"] * 2
