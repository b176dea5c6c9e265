"""Indexing a history that is too long to hold in memory, or to do again from the start."""

import pytest
from editing import commit, lose_index
from sandboxes import message, wait_for

import foxroom
from foxroom.store import intake, ledger, lines, progress


class Interrupted(BaseException):
    pass


@pytest.fixture
def small_batches(monkeypatch):
    """So that a few hundred events are a long history."""
    for module, name in ((lines, "PART"), (intake, "PART"), (progress, "_LONG")):
        monkeypatch.setattr(module, name, 2000)
    monkeypatch.setattr("foxroom.store.journal._BATCH", 2000)
    monkeypatch.setattr(progress, "_SAVE_EVERY", -1)
    monkeypatch.setattr(ledger, "_MOST_ARRIVALS", 5)


def long_history(checkout, files=20, each=10):
    """One thread, so that every batch folds again what the last has stored."""
    for file in range(files):
        numbers = range(file * each, (file + 1) * each)
        checkout.add_segment(
            f"old-{file:03}", *(message(f"m{n}x", f"text {n}", clock=n + 1, thread="m0x") for n in numbers)
        )
    return [f"text {n}" for n in range(files * each)]


def watched(checkout, stop_at=None):
    """The shares of the work that were reported."""
    seen = []

    def watch(done, total):
        seen.append(done / total)
        if len(seen) == stop_at:
            raise Interrupted

    try:
        foxroom.Project(checkout.path, on_progress=watch).rooms()
    except Interrupted:
        assert stop_at
    return seen


@pytest.mark.parametrize("shape", [(20, 10), (1, 200)], ids=["many files", "one file"])
def test_progress_is_reported_and_a_rebuild_reads_no_segment_again(work, small_batches, shape):
    texts = long_history(work, *shape)
    for _ in ("from the files", "from the journal"):
        seen = watched(work)
        assert len(seen) > 5 and seen == sorted(seen) and seen[-1] == 1
        assert (work.messages(), watched(work)) == (texts, [])
        lose_index(work)


def test_however_often_it_is_interrupted_it_gets_done_and_misses_no_trailer(work, task, small_batches):
    commit(work, "Fix\n\nCloses-Task: late")
    work.room().info()
    work.add_segment("a-task", message("late", "", type="task.added", title="Late"))
    texts = long_history(work)
    assert any(watched(work, stop_at=3)[-1] == 1 for _ in range(30))
    assert (work.messages(), work.task("late").status) == (texts, "completed")


def test_a_damaged_line_far_into_a_file_is_named_by_its_number(work, small_batches):
    texts = long_history(work, 1, 100)
    (file,) = (file for file in work.segments() if file.name.startswith("old"))
    file.write_text(file.read_text().replace('{"at": "2026', '\n{"at": "2026') + "oops\n")
    assert work.messages() == texts
    work.room().read()
    assert ".jsonl:201: it is not valid JSON" in work.warnings[0]


def test_a_command_shows_a_bar_on_a_terminal_and_others_wait_for_it(sandbox, work):
    for file in range(40):
        work.add_segment(f"old-{file}", *(message(f"m{file}x{n}", "long " * 3000, clock=n + 1) for n in range(12)))
    pane = sandbox.pane("sh", "-c", f"cd {work.path}; read _; foxroom info dev; echo end; read _")
    sandbox.tmux("pipe-pane", "-t", pane.id, f"cat > {sandbox.root}/shown")
    sandbox.tmux("send-keys", "-t", pane.id, "Enter")
    wait_for(lambda: "%" in (sandbox.root / "shown").read_text(), "the bar")
    assert work.json("send", "dev", "hello")["body"] == "hello"
    wait_for(lambda: pane.screen.endswith("end"), "the command to end")
    assert "%" not in pane.screen
