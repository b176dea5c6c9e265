"""`loop --sync`: polling, batching, and staying out of the way when the remote misbehaves."""

import fcntl
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest import mock

import pytest
from panes import listener, texts_until
from refusals import refused
from remotes import configure, host_hook, lines_of, offline, pushed, pushed_messages, script, serving, stall_next_push
from sandboxes import wait_for

from foxroom.features.loop.syncing import POLL, Schedule, Waiting
from foxroom.sync.exchange import Synced

NOTHING, CHAT, CLAIM = Waiting(False, False), Waiting(True, False), Waiting(True, True)
NEVER = 86_400  # an interval that no test outlasts


def synced(received=0, sent=0):
    return Synced(None, "origin", "ref", received, sent)


def schedule_after(now, result, jitter=1.0):
    schedule = Schedule(POLL, lambda: jitter)
    schedule.worked(now, result)
    return schedule


@contextmanager
def syncing(checkout, interval=0.1, sync=True):
    """A loop in this process."""
    loop, ready = checkout.project().loop(sync=sync, sync_interval=interval), threading.Event()
    with ThreadPoolExecutor() as pool:
        running = pool.submit(loop.run, ready.set)
        try:
            wait_for(lambda: ready.is_set() or running.done(), "the loop to start")
            yield
        finally:
            loop.stop()
            running.result()


def sync_status(checkout):
    return checkout.room().status().sync


def count_queries(checkout):
    """Returns a file that gains a line for each."""
    log = checkout.sandbox.root / "queries"
    checkout.git("config", "remote.origin.uploadpack", f"echo >> {log}; git upload-pack")
    return log


def wait_for_more(log, what):
    before = len(lines_of(log))
    wait_for(lambda: len(lines_of(log)) >= before + 2, what)


@pytest.mark.parametrize(("jitter", "due"), [(0.8, 108), (1.0, 110), (1.2, 112)])
def test_it_polls_every_ten_seconds_with_jitter(jitter, due):
    assert Schedule(POLL, lambda: jitter).due(NOTHING) < 0
    assert schedule_after(100, synced(), jitter).due(NOTHING) == due


def test_it_backs_off_while_offline_and_recovers_at_once():
    schedule, waits = Schedule(POLL, lambda: 1.0), []
    for _ in range(2000):
        schedule.failed(0)
        waits.append(schedule.due(CLAIM))
    assert waits[:7] == [10, 20, 40, 80, 160, 300, 300]
    assert waits[-1] == 300
    schedule.worked(0, synced())
    assert schedule.due(NOTHING) == 10


def test_endless_chat_is_pushed_six_times_a_minute():
    schedule, pushes = Schedule(POLL, lambda: 0.8), []
    for now in range(60):
        if schedule.due(CHAT) <= now:
            pushing = schedule.may_push(CHAT, now)
            schedule.worked(now, synced(sent=pushing))
            pushes += [now] * pushing
    assert pushes == [0, 10, 20, 30, 40, 50]


def test_others_pushes_put_ours_off_but_not_for_ever():
    schedule = schedule_after(0, synced(sent=1))
    for now in range(1, 60):
        schedule.worked(now, synced(received=1))
        assert not schedule.may_push(CHAT, now)
    assert schedule.may_push(CHAT, 60)


def test_a_claim_does_not_wait_for_the_batch():
    schedule = schedule_after(100, synced(received=1, sent=1))
    assert (schedule.may_push(CHAT, 100), schedule.may_push(CLAIM, 100)) == (False, True)
    assert schedule.due(CLAIM) <= 100


def test_a_message_from_another_machine_reaches_a_pane(work, other):
    pane = listener(other)
    loops = [checkout.loop("--sync", "--sync-interval", "0.2") for checkout in (work, other)]
    work.room("ann").send("across machines", to="bob")
    assert texts_until(pane, "across machines").count("across machines") == 1
    wait_for(lambda: "1 received" in loops[1].output, "the loop to tell of it")
    assert work.tracked_changes() == other.tracked_changes() == []


def test_chat_waits_for_its_batch_and_a_claim_goes_at_once(sandbox, work, other):
    task = work.room("lead").tasks.add("Audit")
    with syncing(work, NEVER):
        wait_for(lambda: sync_status(work), "the first push")
        for text in "ab":
            work.room("ann").send(text)
        work.room("ann").tasks.claim(task.id)
        wait_for(lambda: any(event["type"] == "task.claimed" for event in pushed(sandbox)), "the claim")
    assert pushed_messages(sandbox) == ["a", "b"]
    assert work.git("rev-list", "--count", "refs/foxroom/sync") == "2\n"


@pytest.mark.parametrize(("setting", "value"), [("sync", "live"), ("history", "sync-branch")])
def test_the_config_turns_it_on(sandbox, work, other, setting, value):
    configure(work, setting, value)
    work.room("ann").send("hello")
    with syncing(work, sync=None):
        assert wait_for(lambda: pushed_messages(sandbox), "the push") == ["hello"]


def test_with_no_remote_it_says_so_at_once(work):
    with refused("no_remote", 1):
        work.project().loop(sync=True).run()


def test_an_outage_is_reported_once_and_then_made_up_for(sandbox, work, other):
    queries = count_queries(work)
    work.room("ann").send("hello")
    with offline(work):
        loop = work.loop("--sync", "--sync-interval", "0.1")
        wait_for(lambda: len(lines_of(queries)) >= 3, "three tries")
    wait_for(lambda: pushed_messages(sandbox), "the push")
    assert loop.output.count("Could not reach") == 1


def test_after_a_hosts_refusal_it_only_listens_until_a_sync_by_hand_works(sandbox, work, other):
    tries, queries = sandbox.root / "tries", count_queries(work)
    other.room("bob").send("theirs")
    other.project().sync()
    rule = host_hook(sandbox, "pre-receive", f"echo >> {tries}; exit 1")
    work.room("ann").send("one")
    with syncing(work):
        wait_for(lambda: work.warnings, "the refusal")
        work.room("ann").tasks.claim(work.room("ann").tasks.add("Audit").id)
        wait_for_more(queries, "more polls")
        assert len(lines_of(tries)) == 1
        assert "refuses pushes" in sync_status(work).error
        rule.unlink()
        work.project().sync()
        work.room("ann").send("two")
        wait_for(lambda: pushed_messages(sandbox) == ["one", "theirs", "two"], "pushes to go on")
    assert ["sync_ref" in warning for warning in work.warnings] == [True]


class WantsPassword(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(401)
        self.send_header("WWW-Authenticate", 'Basic realm="git"')
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, *_):
        pass


def test_it_never_asks_for_a_password(sandbox, work, other):
    asked = sandbox.root / "asked"
    askpass = str(script(sandbox.root / "askpass", f"echo >> {asked}; echo secret"))
    environment = {"GIT_ASKPASS": askpass, "SSH_ASKPASS": askpass}
    work.git("config", "core.askPass", askpass)
    with serving(ThreadingHTTPServer(("127.0.0.1", 0), WantsPassword)) as port:
        work.git("remote", "set-url", "origin", f"http://127.0.0.1:{port}/remote.git")
        loop = work.start("loop", "--sync", env=environment)
        wait_for(lambda: "Could not reach" in loop.output, "the failure")
        assert not asked.exists()
        work.fox("sync", env=environment, expect=1)
        assert asked.exists(), "a sync by hand may ask"


def test_it_never_asks_for_a_signing_keys_passphrase_on_its_terminal(sandbox, work, other):
    key = sandbox.root / "key"
    work.run("ssh-keygen", "-q", "-t", "ed25519", "-a", "1", "-N", "long enough", "-f", key)
    for setting in (("gpg.format", "ssh"), ("user.signingKey", key), ("commit.gpgsign", "true")):
        work.git("config", *setting)
    pane = sandbox.pane("-c", work.path, "foxroom", "loop", "--sync")
    wait_for(lambda: "commit-tree failed" in pane.screen, "the failure")
    assert pushed(sandbox) == []


def test_stopping_it_pushes_what_waits_or_says_that_it_could_not(sandbox, work, other):
    for text in ("Handover", "Not heard"):
        work.room("ann").send(f"Before: {text}")
        work.loop("--sync", "--sync-interval", str(NEVER))
        wait_for(lambda text=text: f"Before: {text}" in pushed_messages(sandbox), "the first push")
        wait_for(lambda: (status := sync_status(work)) and not status.unpushed, "the loop to note it")
        work.room("ann").send(text)
        with offline(work) if text == "Not heard" else nullcontext():
            said = work.fox("loop", "stop").stderr
        assert (text in pushed_messages(sandbox), "not pushed: 1" in said) == (text == "Handover", text != "Handover")


def test_it_stops_while_git_hangs_and_leaves_no_process_behind(sandbox, work, other):
    reached, held = stall_next_push(sandbox, "pre-receive"), sandbox.root / "held"
    work.git("config", "remote.origin.receivepack", f"flock {held} git receive-pack")
    loop = work.loop("--sync")
    wait_for(reached.exists, "the push to hang")
    loop.send_signal(signal.SIGTERM)
    wait_for(lambda: loop.poll() is not None, "the loop to end")
    assert (loop.returncode, sync_status(work).error) == (0, None), loop.output
    wait_for(lambda: not work.run("flock", "-n", held, "true", expect=None).returncode, "git's children to end")


def test_it_stops_while_another_sync_is_under_way(work, other):
    with (work.state_folder / "sync.lock").open("w") as lock, mock.patch("foxroom.store.lock._PATIENCE", 0):
        fcntl.flock(lock, fcntl.LOCK_EX)
        with syncing(work):
            wait_for(lambda: any("sync.lock" in warning for warning in work.warnings), "the loop to wait its turn")
    assert sync_status(work) is None


def test_a_new_clone_joins_the_room_that_only_the_sync_branch_has(sandbox, work):
    sandbox.publish(work)
    work.project().init(team=True)
    work.commit_all()
    work.git("push", "--quiet")
    work.project("lead").create_room("ops")
    work.project().sync()
    assert "foxroom sync" in sandbox.clone().json("read", "ops", expect=2)["hint"]
    assert sandbox.clone().json("join", "ops", "cy")["created_room"] is False
    assert sandbox.clone().json("create", "ops", expect=3)["error"] == "room_exists"
    offline = sandbox.clone()
    sandbox.remote.rename(sandbox.root / "moved")
    assert "Could not ask the remote" in offline.fox("join", "ops", "dee").stderr
