"""`loop start`, `stop` and `status`, the relay, and the units that start a loop at login."""

import configparser
import os
import plistlib
import shlex
import shutil
import signal
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from duties import said_by_the_loop
from panes import lines_until, listener
from refusals import refused
from sandboxes import PATIENCE, SOURCE, wait_for


def is_alive(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


@pytest.fixture
def start(work):
    """Starts a background loop as a child of this process, which ends it whatever has become of its repository."""
    pids = []

    def start(checkout=work, *room, **how):
        loop = checkout.project().start_loop(*room, **how)
        pids.append(loop.pid)
        return loop

    yield start
    for pid in set(pids):
        with suppress(ChildProcessError, ProcessLookupError):
            if os.waitpid(pid, os.WNOHANG) == (0, 0):
                os.kill(pid, signal.SIGKILL)
        wait_for(lambda pid=pid: not is_alive(pid), "the loop to end")


def test_start_status_and_stop_with_a_log_of_what_it_did(work, task):
    pane = listener(work)
    work.room("lead").patch(release_claims_after="1ms")
    work.room("ann").tasks.claim(task)
    try:
        started = work.json("loop", "start")
        assert work.json("loop", "start", "dev")["pid"] == started["pid"]
        reminder = work.room("ann").reminders.add("bob", "Check the build", every="1ms", max_iterations=1)
        lines_until(pane, "reminder 1 of 1")
        status = work.fox("loop", "status").stdout
        assert f"The loop is running (process {started['pid']}," in status and f"Log: {started['log']}" in status
    finally:
        stopped = work.fox("loop", "stop").stdout
    assert stopped == f"Stopped the loop (process {started['pid']}).\n"
    assert not work.project().loop_status().running
    assert work.fox("loop", "stop").stdout == "No loop was running.\n"
    log = Path(started["log"]).read_text()
    for line in ("watching all rooms", f"{reminder.id} to bob: delivered", "reminder.fired", f"about task {task}"):
        assert line in log
    assert "Check the build" not in log


def test_start_refuses_to_pass_off_a_loop_that_does_less_than_is_asked(work, other, start):
    work.project("lead").create_room("ops")
    start(work, "dev")
    for room, how in (((), {}), (("ops",), {}), (("dev",), {"sync": True})):
        with refused("loop_running"):
            start(work, *room, **how)
    work.project().stop_loop()
    assert start(work, sync=True).syncs


def test_a_loop_that_cannot_start_says_why(work, start):
    with refused("loop_failed", 1) as caught:
        start(sync=True)
    assert "remote" in caught.value.message
    with refused("unknown_room", 2):
        start(work, "nowhere")


def test_a_long_log_is_set_aside_and_an_old_stop_ends_no_new_loop(work, start):
    pane, log = listener(work), Path(start().log)
    work.project().stop_loop()
    log.write_text("old\n" * 300_000)
    start()
    work.room("ann").send("Still there?", to="bob")
    lines_until(pane, "Still there?")
    assert "old\n" not in log.read_text() and Path(f"{log}.1").read_text().startswith("old\n")


@pytest.mark.parametrize("fate", ["deleted", "moved", "replaced"])
def test_it_never_outlives_its_repository(sandbox, work, start, fate):
    pid = start().pid
    wait_for(lambda: "watching" in (work.state_folder / "loop.log").read_text(), "the loop to start")
    os.kill(pid, signal.SIGSTOP)
    work.path.rename(sandbox.root / "gone")
    if fate == "deleted":
        shutil.rmtree(sandbox.root / "gone")
    elif fate == "replaced":
        sandbox.team()
    os.kill(pid, signal.SIGCONT)
    wait_for(lambda: not is_alive(pid), "the loop to end")
    assert work.path.exists() == (fate == "replaced")


def test_a_relay_only_delivers_and_a_loop_then_does_the_rest(work, task):
    pane = listener(work)
    work.room("lead").patch(reply_stale_after="1ms", pulse_interval="1ms", release_claims_after="1ms")
    work.room("ann").tasks.claim(task)
    work.room("ann").reminders.add("bob", "Check the build", every="1ms", max_iterations=1)
    work.room("ann").send("Safe?", to="bob", reply_expected=True)
    work.room("lead").turns.set_mode("sequential", lead="ann")
    work.room("lead").patch(lead_time="1ms", turn_time="1h")
    work.room().send("Go")
    relay = work.start("relay")
    lines_until(pane, "bob has the floor")  # which shows that its timers have run
    with refused("loop_running"):
        work.project().start_loop()
    assert work.project().stop_loop().pid == relay.pid and relay.wait(PATIENCE) == 0
    assert {entry.type for entry in said_by_the_loop(work)} == {"turn.started"}
    work.loop()
    duties = {"reminder.fired", "nudge", "escalation", "pulse", "task.reclaimed"}
    wait_for(lambda: duties <= {entry.type for entry in said_by_the_loop(work)}, "the duties")


@pytest.fixture
def installed(sandbox):
    """The repository and the program, where the units expect them."""
    for folder in (".local/bin", "src", "Library/Logs"):
        (sandbox.root / folder).mkdir(parents=True)
    (sandbox.root / ".local/bin/foxroom").symlink_to(Path(sys.executable).with_name("foxroom"))
    return sandbox.team("src/project")


def run_until_stopped(checkout, command, path):
    home = checkout.sandbox.root
    process = checkout.sandbox.spawn(command, "/", {"HOME": str(home), "TMUX_TMPDIR": str(home), "PATH": path})
    wait_for(lambda: checkout.project().loop_status().pid == process.pid or process.poll() is not None, "the loop")
    checkout.project().stop_loop()
    assert process.wait(PATIENCE) == 0, process.output


def test_the_systemd_unit_runs_the_loop_while_there_is_a_repository(sandbox, installed):
    unit = configparser.ConfigParser(interpolation=None)
    unit.read_string((SOURCE / "examples/foxroom-loop.service").read_text().replace("%h", str(sandbox.root)))
    run_until_stopped(installed, shlex.split(unit["Service"]["ExecStart"]), os.environ["PATH"])
    assert unit["Unit"]["ConditionPathExists"] == str(installed.path / ".git")
    assert (unit["Service"]["Restart"], unit["Install"]["WantedBy"]) == ("on-failure", "default.target")


def test_the_launchd_job_runs_the_loop_and_ends_well_once_there_is_no_repository(sandbox, installed):
    job = plistlib.loads((SOURCE / "examples/foxroom-loop.plist").read_bytes())
    path = f"{job['EnvironmentVariables']['PATH']}:{os.environ['PATH']}"
    run_until_stopped(installed, job["ProgramArguments"], path)
    assert "watching" in (sandbox.root / "Library/Logs/foxroom-loop.log").read_text()
    shutil.rmtree(installed.path)
    sandbox.outside.run(*job["ProgramArguments"])
    assert job["KeepAlive"] == {"SuccessfulExit": False}
