import json

import pytest
from trackers import (
    CREATED,
    LATER,
    all_tasks,
    bead,
    beads_file,
    comments,
    edges,
    import_beads,
    issue,
    outside,
    problems,
    ready,
)

import foxroom

KEY = "AKIA" + "IOSFODNN7EXAMPLE"


def test_a_record_keeps_all_that_it_holds(work):
    said = [{"author": "rig/kim", "text": "Seen on CI", "created_at": "2024-03-02T01:00:00.123456789-08:00"}]
    record = bead(
        "bd-a1",
        "Fix the naïve parser 🦊",
        description="It drops tabs.",
        design="Use a lexer.",
        notes="Ask Kim.",
        acceptance_criteria="- [ ] Tabs stay\n  in strings too\n2. No slower",
        status="closed",
        priority=0,
        issue_type="bug",
        assignee="rig/kim",
        created_by="mayor",
        closed_at=LATER,
        close_reason="Merged",
        external_ref="gh-9",
        estimated_minutes=30,
        labels=["needs review", "Core"],
        comments=said,
    )
    assert import_beads(work, record).problems == []
    task = work.task("BD-A1")
    assert (task.title, task.status, task.priority) == ("Fix the naïve parser 🦊", "completed", 1)
    assert task.description == "It drops tabs.\n\n## Design\n\nUse a lexer.\n\n## Notes\n\nAsk Kim."
    assert (task.labels, task.criteria) == (("bug", "needs review", "Core"), ("Tabs stay in strings too", "No slower"))
    assert (task.author, task.assignee, task.owner) == ("mayor", "rig/kim", "rig/kim")
    assert (task.created_at, task.closed_at) == ("2024-03-01T09:00:00.000Z", "2024-03-03T09:00:00.000Z")
    assert (task.source, task.old_id, task.updated_at) == ("beads", "bd-a1", "2024-03-02T09:00:00.000Z")
    assert task.notes == "close_reason: Merged\nestimated_minutes: 30\nexternal_ref: gh-9"
    assert comments(work, "bd-a1") == [("rig/kim", "2024-03-02T09:00:00.123Z", "Seen on CI")]


def test_states_and_priorities(work):
    states = ["open", "in_progress", "hooked", "blocked", "deferred", "pinned", "closed", "tombstone", "limbo"]
    result = import_beads(work, *(bead(f"bd-{n}", status=state, priority=n % 5) for n, state in enumerate(states)))
    tasks = all_tasks(work)
    wanted = ["pending", *["in_progress"] * 2, *["blocked"] * 3, "completed", "canceled", "pending"]
    assert [task.status for task in tasks] == wanted
    assert [task.priority for task in tasks] == [1, 2, 3, 4, 5, 1, 2, 3, 4]
    assert (tasks[4].blocked_reason, tasks[8].notes) == ("deferred in beads", "state: limbo")
    assert problems(result) == [("unknown_state", "issues.jsonl:9")]


def test_edges_lead_from_what_waits_and_only_some_hold_it(work):
    result = import_beads(
        work,
        bead("bd-1", dependencies=edges(blocks="bd-2", blocked_by="bd-3", parent_child="bd-5")),
        bead("bd-2", dependencies=edges(discovered_from="bd-3", related="bd-1")),
        bead("bd-3"),
        bead("bd-4", dependencies=edges(waits_for="bd-3")),
        bead("bd-5", issue_type="epic"),
    )
    one, two, three, four, epic = all_tasks(work)
    assert (one.depends_on, one.parent, four.depends_on) == ((two.id, three.id), epic.id, (three.id,))
    assert two.related == ("discovered-from bd-3", "related bd-1")
    assert (ready(work), result.problems) == (["bd-2", "bd-3", "bd-5"], [])


def test_the_output_of_bd_show_has_edges_both_ways(work):
    shown = [bead("bd-1", dependents=[{"id": "bd-2", "dependency_type": "blocks"}], parent="bd-3"), bead("bd-2")]
    work.room("lead").imports.beads(outside(work, "shown.json", json.dumps([*shown, bead("bd-3")], indent=2)))
    one, two, three = all_tasks(work)
    assert (two.depends_on, one.parent) == ((one.id,), three.id)


def test_a_dangling_edge_holds_nothing_and_becomes_real_with_its_target(work):
    waiting = bead("bd-1", dependencies=edges(blocks="bd-2", parent_child="bd-3"))
    assert problems(import_beads(work, waiting)) == [("dangling_edge", "issues.jsonl:1")] * 2
    assert ready(work) == ["bd-1"]
    assert work.task("bd-1").related == ("depends on bd-2 (missing)", "child of bd-3 (missing)")
    assert import_beads(work, bead("bd-2")).updated == 1
    task = work.task("bd-1")
    assert (task.depends_on, task.related) == ((work.task("bd-2").id,), ("child of bd-3 (missing)",))
    import_beads(work, bead("bd-3"))
    assert (work.task("bd-1").parent, work.task("bd-1").related) == (work.task("bd-3").id, ())
    again = import_beads(work, waiting)
    assert (again.tasks, again.problems) == ([], [])


def test_a_cycle_is_reported_with_its_path_and_opened(work):
    ring = [bead(f"bd-{n}", dependencies=edges(blocks=f"bd-{n % 3 + 1}")) for n in (1, 2, 3)]
    result = import_beads(work, *ring, bead("bd-4", dependencies=edges(parent_child="bd-4")))
    assert problems(result) == [("cycle", "issues.jsonl:3"), ("cycle", "issues.jsonl:4")]
    assert "bd-3 → bd-1 → bd-2 → bd-3" in result.problems[0].message
    assert (ready(work), work.task("bd-3").related) == (["bd-3", "bd-4"], ("depends on bd-1",))
    assert import_beads(work, *reversed(ring)).tasks == []


def test_a_cycle_across_two_imports_is_opened_too(work):
    import_beads(work, bead("bd-1", dependencies=edges(blocks="bd-2")))
    assert problems(import_beads(work, bead("bd-2", dependencies=edges(blocks="bd-1")))) == [
        ("cycle", "issues.jsonl:1")
    ]
    assert ready(work) == ["bd-2"]


def test_bad_records_are_reported_with_their_lines_and_the_rest_is_imported(work):
    file = beads_file(
        work,
        bead("bd-1", "New", updated_at=LATER),
        '{"id": "bd-2", "title": "Cut o',
        "<<<<<<< HEAD",
        "[INFO] not json",
        "42",
        "",
        {"title": "No id"},
        {"id": "bd-3", "title": " "},
        bead("bd-1", "Old"),
        bead("bd-4", priority="soon", created_at="01/02/2024", comments="none", description={"a": 1}),
        bead("bd-5", "Half \ud83e"),
    )
    result = work.json("import", "beads", "dev", file)
    found = [(problem["code"], int(problem["place"].split(":")[1].split()[0])) for problem in result["problems"]]
    bad = [("bad_record", line) for line in (2, 3, 4, 5, 7, 8)]
    assert found == [*bad, ("duplicate_id", 9), *[("bad_field", 10)] * 4, ("bad_text", 11)]
    assert sorted(task.title for task in all_tasks(work)) == ["Do bd-4", "Half \ufffd", "New"]
    kept = 'description: {"a": 1}\npriority: soon\ncreated_at: 01/02/2024\ncomments: none'
    assert work.task("bd-4").notes == kept
    assert f"{file}:8: bd-3: it has no title; skipped" in work.fox("import", "beads", "dev", file).stdout


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_from_windows(work, encoding):
    lines = "".join(json.dumps(bead(f"bd-{n}", "Ça\u2028va 🦊"), ensure_ascii=False) + "\r\n" for n in (1, 2))
    assert work.room("lead").imports.beads(outside(work, "a.jsonl", lines.encode(encoding))).problems == []
    assert [task.title for task in all_tasks(work)] == ["Ça va 🦊"] * 2


@pytest.mark.parametrize("content", ["id,title\n1,Fix\n", b"\x89PNG\r\n\x00\x01", json.dumps([issue(1, id="I_kw")])])
def test_a_file_of_another_kind_is_an_error(work, content):
    with pytest.raises(foxroom.BadInput, match="holds no beads record"):
        work.room("lead").imports.beads(outside(work, "a", content))


def test_a_missing_file_an_empty_pipe_and_an_unknown_room_are_errors(work):
    assert work.json("import", "beads", "dev", "none.jsonl", expect=2)["error"] == "bad_path"
    assert work.json("import", "beads", "dev", expect=2)["error"] == "empty_file"
    assert "dev" in work.fox("import", "beads", "dve", beads_file(work, bead("bd-1")), expect=2).stderr
    assert import_beads(work).added == 0


def test_long_text_is_kept_whole(work):
    title, long, huge = "T" * 600, "word\n" * 20_000 + "end", "é line\n" * 300_000 + "end"
    result = import_beads(work, bead("bd-1", title), bead("bd-2", description=long), bead("bd-3", description=huge))
    assert problems(result) == [("too_long", "issues.jsonl:1"), ("too_long", "issues.jsonl:3")]
    one, two, three = all_tasks(work)
    assert (len(one.title), one.description, two.description) == (500, title, long)
    assert three.description + "".join(text for _, _, text in comments(work, "bd-3")) == huge
    (work.state_folder / "index.sqlite").unlink()
    assert (all_tasks(work), work.warnings) == ([one, two, three], [])


def test_a_secret_is_masked_and_reported_unless_it_is_allowed(work):
    record = bead("bd-1", description=f"Use {KEY}", comments=[{"author": "kim", "text": f"Or {KEY}"}, {"text": "Fine"}])
    assert problems(import_beads(work, record)) == [("secret", "issues.jsonl:1")] * 2
    assert KEY.encode() not in (work.state_folder / "journal").read_bytes()
    assert [text for _, _, text in comments(work, "bd-1")] == ["Or [secret]", "Fine"]
    assert (work.task("bd-1").description, import_beads(work, record).tasks) == ("Use [secret]", [])
    work.fox("import", "beads", "dev", beads_file(work, record), "--allow-secret")
    assert (work.task("bd-1").description, len(comments(work, "bd-1"))) == (f"Use {KEY}", 3)
    again = import_beads(work, record)
    assert (again.tasks, again.problems) == ([], [])


def test_a_secret_is_masked_in_every_field_and_where_a_title_is_cut(work):
    record = bead("bd-1", title=f"{'a' * 484} {KEY}", labels=[KEY], status="closed", close_reason=f"Was {KEY}")
    import_beads(work, record)
    assert KEY[:12].encode() not in (work.state_folder / "journal").read_bytes()
    assert work.task("bd-1").description.endswith("a [secret]")


def test_tasks_sort_by_their_old_dates_and_a_future_date_leaves_the_clock_alone(work):
    work.room("lead").tasks.add("Made here")
    future = "2999-01-01T00:00:00Z"
    far = bead("bd-9", created_at=future, updated_at=future, comments=[{"text": "Hi", "created_at": future}])
    import_beads(work, bead("bd-1", created_at=LATER), far, bead("bd-2", created_at=CREATED))
    import_beads(work, {**far, "title": "Changed"})
    assert [task.title for task in all_tasks(work) if task.old_id != "bd-9"] == ["Do bd-2", "Do bd-1", "Made here"]
    assert (work.task("bd-9").title, work.task("bd-9").created_at) == ("Changed", "2999-01-01T00:00:00.000Z")
    work.room("ann").send("Hello")
    sent = json.loads(work.segments()[-1].read_text().splitlines()[-1])
    assert sent["clock"] - foxroom.core.clock.from_iso(sent["at"]) < 60_000
