"""Whatever a field or a file holds, and whoever reads it, it acts on no terminal and passes for no line of ours."""

import json

import pytest
from every_event import history, said_by, without_rooms
from hook_runner import Agent
from hostile_text import (
    TEXTS,
    harm_by_commands,
    harm_by_json,
    harm_in_letters,
    harm_in_markdown,
    harm_in_text,
    poison,
    poisoned,
    renamed,
)
from sandboxes import message, wait_for
from trackers import backlog_task, bead, beads_file, edges, issue, outside

FIELDS = sorted({name for event in history() for name in event} - {"id", "clock", "type"})
REST = [name for name in FIELDS if name not in TEXTS]


def is_reader(event):
    return (event["type"], event.get("member")) == ("member.joined", "bob")


def is_basic(event):
    """Others refer to it, or no reader is let in without it."""
    return not event["id"].startswith("e") or event["type"] in ("room.created", "member.joined")


def between_date_and_time(event, sign):
    """Python takes any character there, so it is still a time."""
    times = (name for name in event if name in ("at", "until") or name.endswith("_at"))
    return event | {name: event[name].replace("T", sign) for name in times}


# Each gives the reader, and what becomes of an event. A poisoned reference hides the rest, so those go a few at a time.
CASES = {
    "texts, for an agent": ("bob", lambda event: poisoned(event, TEXTS)),
    "texts, for the coordinator": ("lead", lambda event: poisoned(event, TEXTS)),
    "names, for an agent": ("bob", lambda event: renamed(event, "lead", "ann", "cy", "gone")),
    "names, for the coordinator": ("lead", lambda event: renamed(event, "bob", "ann", "cy", "gone")),
    "names, for a person": ("cy", lambda event: renamed(event, "bob", "ann", "lead", "gone")),
    "an escape in times": ("bob", lambda event: between_date_and_time(event, "\x1b")),
    "fields that do not belong": ("bob", lambda event: {name: poison(name) for name in FIELDS} | event),
    "types": ("bob", lambda event: event if is_basic(event) else event | {"type": poison(event["type"])}),
    **{
        " ".join(names): ("bob", lambda event, names=names: event if is_reader(event) else poisoned(event, names))
        for names in (REST[start::7] for start in range(7))
    },
}


@pytest.fixture
def bare(sandbox):
    return without_rooms(sandbox)


@pytest.mark.parametrize("case", CASES)
def test_every_field_stays_text_for_every_reader(bare, case):
    actor, change = CASES[case]
    bare.add_segment("all", *map(change, history()))
    bare.commit_all()
    assert any("\x1b" in str(value) for entry in bare.room().entries() for value in entry.fields.values())
    assert harm_in_letters(bare, actor) | harm_by_commands(bare, actor) == {}


def test_json_spells_out_what_would_act_on_a_terminal(bare):
    bare.add_segment("all", *(renamed(poisoned(event, TEXTS), "ann") for event in history()))
    assert harm_by_json(bare, "bob") == {}
    assert "body\\u001b[2J\\u202e\\u009b" in said_by(bare, "read", "dev", "--json")[0]


def test_a_hook_and_a_pane_get_only_text(sandbox, work):
    pane, agent = sandbox.keylogger(), Agent(work).at_work()
    work.fox("join", "dev", "ann", "--backend", "tmux", "--pane-id", pane.id, "--type-into")
    loop = work.loop()
    events = [renamed(poisoned(event, TEXTS), "lead", "cy") for event in history() if "member." not in event["type"]]
    work.add_segment("all", *events, message("last", "The end", clock=events[-1]["clock"] + 1, sender="bob", to="ann"))
    heard = [agent.hears(event) for event in ("step", "step", "stop", "SessionStart")]
    wait_for(lambda: "The end" in pane.typed, "the last message")
    assert "FORGED" in heard[0]
    assert "FORGED" in pane.typed
    typed = pane.typed.replace("\x1b[200~", "").replace("\x1b[201~", "")
    assert [harm for text in (*heard, typed, loop.output) for harm in harm_in_text(text)] == []


def test_a_name_in_a_warning_starts_no_line(work):
    work.add_segment("odd", message("c1", "", type="coordinator.changed", to="cy\nFORGED", clock=2**50))
    errors = said_by(work, "join", "dev", "--topic", "Mine")[1]
    assert "warning: The topic stays as it is: only the coordinator (cy\n    FORGED)" in errors


FILE_FIELDS = ("title", "description", "status", "owner", "priority", "labels", "parent", "depends_on", "milestone")


def test_what_files_hold_and_are_called_stays_text(work):
    rooms = ".foxroom/rooms"
    for name in FILE_FIELDS:
        fields = {"title": "Audit", name: poison(name)}
        work.write(
            f"{rooms}/dev/tasks/{name}.yaml", "".join(f"{key}: {json.dumps(one)}\n" for key, one in fields.items())
        )
        work.write(f"{rooms}/dev/tasks/key-{name}.yaml", f"title: Twice\n{json.dumps(poison(name))}: 1\n")
    work.write(f"{rooms}/dev/tasks/twice.yaml", f"{json.dumps(poison('key'))}: 1\n" * 2)
    work.write(f"{rooms}/dev/tasks/early.yaml", f"title: {json.dumps(poison('title'))}  # 0123456789ab\n")
    for name in (poison("file").replace("/", ""), "<i> ![FORGED](x) `"):
        work.write(f"{rooms}/dev/tasks/{name}.yaml", "title: Named\n")
        work.write(f"{rooms}/dev/timeline/{name}.jsonl", "damaged\n")
        work.write(f"{rooms}/{name}/timeline/one.jsonl", json.dumps(message("m1", "hello")))
    work.commit_all()
    assert harm_by_commands(work, "lead", writers=[["commit", "--all"], ["reconcile"], ["trust"]]) == {}


@pytest.mark.parametrize("key", ["format", "history", "sync_ref"])
def test_what_the_config_holds_stays_text(work, key):
    work.write(".foxroom/config.yaml", f"{key}: {json.dumps(poison(key))}\n")
    errors = said_by(work, "read", "dev")[1]
    assert "config.yaml:1: " in errors
    assert harm_in_text(errors) == []


def test_what_git_holds_stays_text(work, task):
    work.git("switch", "--quiet", "--create", "topic\u202e\x9b<i>\u2028`")
    work.fox("hooks", "install")
    work.git("config", "user.name", poison("author"))
    work.room("ann").tasks.claim(task)
    work.write("app.py", "changed\n")
    work.commit_all(f"{poison('subject')}\n\nCloses-Task: {task}\nTask: {poison('trailer')}")
    assert work.task(task).status == "completed"
    commands = [["task", "show", "dev", task], ["why", "app.py:1"], ["trust"], ["commit"], ["task", "reopen", task]]
    assert harm_by_commands(work, "lead", writers=commands) == {}


def test_what_an_import_holds_stays_text(work):
    names = ("title", "status", "assignee", "priority", "labels", "created_at", "created_by", "issue_type", "comments")
    records = [bead(f"bd-{name}", **{name: poison(name)}) for name in names]
    waiting = bead("bd-waits", dependencies=[*edges(blocks="bd-title"), {"depends_on_id": poison("id")}])
    issues = [issue(1, poison("title"), state=poison("state"), url=poison("url"), author={"login": poison("login")})]
    backlog_task(work, "task-1", poison("title"), status=json.dumps(poison("status")))
    backlog_task(work, poison("file").replace("/", ""), head=f"dependencies: [{json.dumps(poison('id'))}]")
    backlog_task(work, "task-2", head=f"dependencies: [{json.dumps(poison('id'))}]\n{poison('key')}")
    sources = {
        "beads": beads_file(work, *records, waiting, poison("line")),
        "github": outside(work, poison("file").replace("/", ""), json.dumps([*issues, poison("item")])),
        "backlog": work.sandbox.root / "project",
    }
    commands = [
        ["import", kind, "dev", str(path), *how] for kind, path in sources.items() for how in (["--dry-run"], [])
    ]
    assert harm_by_commands(work, "lead", writers=commands) == {}
    work.commit_all()
    assert len(work.room().tasks.list()) > len(records)
    assert harm_by_commands(work, "lead", writers=[]) == {}


def test_the_checks_see_what_they_look_for():
    assert all(harm_in_text(text) for text in ("a\x1b[2J", "a\u202e", "a\r", "a\nFORGED"))
    assert all(harm_in_markdown(text) for text in ("a <i>", "a ![b](c)", "a\n# FORGED", "<i>\nb"))
