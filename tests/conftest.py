import signal

import pytest

pytest.register_assert_rewrite("sandboxes")

import forking  # noqa: E402
from duties import Clock  # noqa: E402
from sandboxes import processes_in, scratch_sandbox, wait_for  # noqa: E402
from stand_in_teams import confined  # noqa: E402

from foxroom.core import clock as wall  # noqa: E402


def pytest_sessionstart():
    """Under nohup or a script's &, children would inherit deafness to these. They do not inherit a handler."""
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT):
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


@pytest.fixture(scope="session", autouse=True)
def fork_server():
    """It starts before any test has changed the environment."""
    forking.start_server()


@pytest.fixture
def sandbox():
    with scratch_sandbox() as box:
        yield box


@pytest.fixture
def work(sandbox):
    """A repository with the room dev: lead coordinates, and ann and bob are agents."""
    return sandbox.team()


@pytest.fixture
def other(sandbox, work):
    """A second clone of `work`, which is pushed to a remote."""
    sandbox.publish(work)
    return sandbox.clone("other")


@pytest.fixture
def task(work):
    """The id of a committed task. Ask for it before `other`."""
    id = work.room("lead").tasks.add("Audit").id
    work.commit_all()
    return id


@pytest.fixture
def scratch(sandbox):
    """A TMPDIR, which must end up with no file and no process in it."""
    folder = sandbox.root / "tmp"
    folder.mkdir()
    yield folder
    assert list(folder.iterdir()) == []
    wait_for(lambda: not processes_in(folder), "the example's processes to end")


@pytest.fixture
def stand_ins(sandbox):
    """Agents are stand-ins, and every process of the sandbox is ended afterwards."""
    with confined(sandbox):
        yield


@pytest.fixture
def clock(work, monkeypatch):
    """Stops the time for this process, once the room has been set up."""
    stopped = Clock(wall.now_ms() + 1000)
    monkeypatch.setattr(wall, "now_ms", lambda: stopped.now)
    return stopped


@pytest.fixture
def quiet(work):
    """`work` with no pulse, so that whatever the loop says is about one thing."""
    work.room("lead").patch(pulse_interval=0)
    return work
