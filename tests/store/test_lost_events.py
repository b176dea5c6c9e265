"""File events that never come, or overflow, delay a message and never lose it."""

import errno
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from panes import listener, texts_until
from sandboxes import PATIENCE, message, wait_for
from watchdog.observers.api import BaseObserver

from foxroom.api.serving import Serving
from foxroom.features.watching import watcher
from foxroom.store.lock import Lock

_QUEUE_LENGTH = Path("/proc/sys/fs/inotify/max_queued_events")


@pytest.fixture(params=["silent, as on a network drive", "no watches left"])
def asleep(request, monkeypatch):
    """Takes file events away. Returns a function that returns once a watcher has begun another sleep."""

    def refuse(*_, **__):
        raise OSError(errno.ENOSPC, "inotify watch limit reached")

    if request.param == "no watches left":
        monkeypatch.setattr(BaseObserver, "schedule", refuse)
        monkeypatch.setattr(watcher, "_BLIND_POLL", 0.05)
    else:
        monkeypatch.setattr(watcher.Watcher, "on_any_event", lambda *_: None)
        monkeypatch.setattr(watcher, "SLOW_POLL", 0.05)
    sleeping, wait = threading.Event(), watcher.Watcher.wait
    monkeypatch.setattr(watcher.Watcher, "wait", lambda *given: sleeping.set() or wait(*given))
    return lambda: sleeping.clear() or wait_for(sleeping.is_set, "a watcher to sleep")


@contextmanager
def running(runner, *arguments):
    with ThreadPoolExecutor() as pool:
        done = pool.submit(runner.run, *arguments)
        try:
            yield
        finally:
            runner.stop()
            done.result()


def test_the_loop_still_delivers(work, asleep):
    pane = listener(work)
    with running(work.project().loop()):
        asleep()
        work.room("ann").send("written", to="bob")
        work.add_segment("2031-01/pulled", message("pulled", "pulled", to="bob"))
        assert texts_until(pane, "pulled")[-2:] == ["written", "pulled"]


def test_a_wait_still_ends(work, asleep):
    work.room("bob").read()
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(work.room("bob").listener().wait, PATIENCE)
        asleep()
        work.add_segment("2031-01/pulled", message("pulled", "pulled", to="bob"))
        assert waiting.result().entry.body == "pulled"


def test_a_subscription_goes_on(work, asleep):
    with ThreadPoolExecutor() as pool, closing(work.room().subscribe(limit=1)) as entries:
        next(entries)
        following = pool.submit(next, entries)
        asleep()
        work.room("ann").send("written")
        assert following.result(PATIENCE).body == "written"


def test_a_servers_streams_still_hear(work, asleep):
    looks = []
    with running(Serving(work.project()).lookout(), looks.append):
        asleep()
        looks.clear()
        work.room("ann").send("written")
        wait_for(lambda: {"dev"} in looks, "the room's news")


def test_after_a_real_overflow_a_folder_that_nobody_watches_is_still_read(sandbox, work):
    pane, last = listener(work), work.room("ann").send("first")
    work.room("lead").read()
    loop, follower = work.loop(), work.start("subscribe", "dev", "--follow")
    waiter = work.start("next", "dev", "--as", "lead")
    wait_for(lambda: last.body in follower.output, "the subscription")
    wait_for(lambda: "listening" in [one.engagement for one in work.room().status().members], "the wait")
    with stopped(work, loop, follower, waiter):
        with work.write(".foxroom/a", "").open("wb", 0) as one, work.write(".foxroom/b", "").open("wb", 0) as other:
            for _ in range(int(_QUEUE_LENGTH.read_text()) // 2 + 1):  # in turns, or the kernel would merge them
                one.write(b".")
                other.write(b".")
        work.add_segment("2031-01/first", message("unheard", "unheard @bob", to="lead", mentions=["bob"]))
    texts_until(pane, "unheard")
    assert (waiter.wait(PATIENCE), "unheard" in waiter.output) == (0, True)
    work.add_segment("2031-01/second", message("unwatched", "unwatched", to="bob"))
    texts_until(pane, "unwatched")
    wait_for(lambda: "unwatched" in follower.output, "the subscription to go on")
    assert follower.output.count("unheard @bob") == pane.typed.count("unheard @bob") == 1


@contextmanager
def stopped(work, *processes):
    with Lock(str(work.state_folder), print):  # so that none is stopped while it holds that
        for process in processes:
            process.send_signal(signal.SIGSTOP)
            os.waitpid(process.pid, os.WUNTRACED)
    yield
    for process in processes:
        process.send_signal(signal.SIGCONT)
