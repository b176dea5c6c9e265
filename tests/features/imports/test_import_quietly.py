"""What an import leaves alone: agents, members, and with --dry-run, everything."""

import pytest
from sandboxes import wait_for
from trackers import LATER, UPDATED, all_tasks, bead, beads_file, edges, import_beads

import foxroom
from foxroom.core import clock

SAID = [{"author": "ann", "text": "@bob @all [DECISION] urgent", "created_at": UPDATED}]
BUSY = [
    bead("bd-1", "For @bob", assignee="bob", priority=0, comments=SAID, dependencies=edges(blocks="bd-2")),
    bead("bd-2", status="in_progress", assignee="bob", created_by="kim"),
    bead("bd-3", status="blocked", assignee="lee"),
]
FREED = [BUSY[0], {**BUSY[1], "status": "closed", "updated_at": LATER}, {**BUSY[2], "assignee": "ann"}]


def test_no_agent_is_woken_and_nobody_joins(work):
    panes = {name: work.sandbox.keylogger() for name in ("bob", "lead")}
    for name, pane in panes.items():
        work.room(name).read()
        work.room().join(name, pane=pane.id, type_into=True)
    work.loop()
    import_beads(work, *BUSY, actor="ann")
    import_beads(work, *FREED, actor="ann")
    assert [work.room(name).inbox().entries for name in ("lead", "ann", "bob")] == [[]] * 3
    work.room("ann").send("@all the only news")
    for pane in panes.values():
        typed = wait_for(lambda: "the only news" in pane.typed and pane.typed, "the message")  # noqa: B023
        assert typed.count("[dev]") == 1, typed
    members = work.room().status().members
    assert sorted(member.id for member in members) == ["ann", "bob", "lead"]


def test_the_loop_chases_nothing_that_was_imported(work, monkeypatch):
    import_beads(work, *BUSY)
    start = clock.now_ms()
    for days in (0, 1, 30):
        monkeypatch.setattr(clock, "now_ms", lambda: start + days * 86_400_000)  # noqa: B023
        assert work.project().loop().tick() == []


def test_a_dry_run_gives_the_same_result_and_stores_nothing(work):
    for records in ([*BUSY, "broken"], FREED):
        file = beads_file(work, *records)
        before = (work.state_folder / "journal").read_bytes(), work.git("status", "--porcelain", "-uall")
        dry = work.json("import", "beads", "dev", file, "--dry-run", "--as", "newcomer")
        assert ((work.state_folder / "journal").read_bytes(), work.git("status", "--porcelain", "-uall")) == before
        real = work.json("import", "beads", "dev", file, "--as", "lead")
        assert real["tasks"] and dry == {**real, "dry_run": True, "files": 0}


def test_the_text_says_what_happened_and_what_to_do_next(work):
    file = beads_file(work, bead("bd-1", "Bell \x07", status="limbo"))
    dry, real = (work.fox("import", "beads", "dev", file, *more) for more in (["--dry-run"], []))
    problem = f"{file}:1: bd-1: the state 'limbo' is unknown; the task is pending"
    counts = "from beads into dev: 1 added, 0 updated, 0 unchanged; 0 new comments, 1 problem."
    listed = f"added {work.task('bd-1').id} bd-1: Bell \\u0007"
    assert dry.stdout.splitlines()[:3] == [listed, problem, f"Would import {counts}"]
    assert real.stdout.splitlines()[:2] == [problem, f"Imported {counts}"]
    assert real.stdout.endswith("foxroom commit\n")


def test_a_long_import_shows_progress_and_leaves_the_conversation_readable(work, task):
    work.room("ann").send("Said before the import")
    file = beads_file(work, *(bead(f"bd-{n}", description="word " * 500) for n in range(1000)))
    assert "Reading: 1,000 records" in work.fox("import", "beads", "dev", file, "--as", "lead").stderr
    assert work.room("bob").read()[-1].body == "Said before the import"
    work.git("rm", "--quiet", work.task_file(task))
    work.write(".foxroom/README.md", "Edited\n")
    work.project().commit()
    assert work.git("status", "--porcelain") == f"D  .foxroom/rooms/dev/tasks/{task}.yaml\n"  # never a deletion
    assert max(segment.stat().st_size for segment in work.segments()) < 2_000_000
    assert [task.old_id for task in all_tasks(work)] == [*(f"bd-{n}" for n in range(1000)), None]


@pytest.mark.parametrize("dry_run", [False, True])
def test_a_closed_room_takes_no_import(work, dry_run):
    work.room("lead").close()
    with pytest.raises(foxroom.Refused, match="closed"):
        import_beads(work, *BUSY, dry_run=dry_run)


def test_what_was_imported_is_found_by_its_words_and_listed_with_its_old_id(work):
    import_beads(work, bead("bd-1", "Flaky walrus", description="In the harbour", comments=SAID))
    for words in ("walrus", "harbour", "urgent"):
        assert len(work.json("search", "dev", words)) == 1, words
    assert "was bd-1" in work.fox("task", "list").stdout
