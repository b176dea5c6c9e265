"""Rounds of fuzzing that need a room. Each changes good input by chance, and then uses the room in every way."""

import json
from contextlib import suppress

from every_event import MEMBERS, READERS, WRITERS, history, said_by
from hook_runner import EVENTS
from hostile_text import harm_by_commands, harm_in_letters, harm_in_text, poison
from mutating import ODD, mutated, with_odd_values
from parsers import BACKLOG_TASK, BEAD, ISSUE, TASK_FILE
from planning import planned
from trackers import bead, outside

import foxroom
from foxroom.features.agent_hooks.api import answer_hook

_ENVELOPE = ("id", "clock", "type", "sender", "at")


def _fitting(events):
    return [value for event in events for value in event.values()] + [poison("odd")] * 30


def _some(chance, commands, count):
    return sorted(chance.sample(commands, count), key=commands.index)


def events(checkout, chance):
    """Some are odd, some missing, some out of order, and some have the fields of another type."""
    good, changed = history(), []
    fitting, odds = _fitting(good), chance.choice((0.03, 0.1, 0.3))
    for event in good:
        more = chance.choice(good) if chance.random() < odds else {}
        odd = {name: event[name] for name in _ENVELOPE} | with_odd_values(chance, more | event, fitting, odds)
        odd["clock"] = event["clock"] + (chance.randint(-60, 60) if chance.random() < odds else 0)
        changed += [odd] * (chance.random() > odds / 3)
    checkout.add_segment("odd", *changed)
    checkout.commit_all()
    actor = chance.choice(MEMBERS[:3])
    assert harm_by_commands(checkout, actor) == {}
    with suppress(foxroom.NotFound):  # they have left
        assert harm_in_letters(checkout, actor) == {}


def files(checkout, chance):
    checkout.add_segment("all", *history())
    lead = checkout.room("lead")
    lead.tasks.add("Ours", description="Two\nlines", labels=["ui"], parent="t1", depends_on=["t2"], criteria=["works"])
    lead.stories.add(planned(checkout).milestone, "Story", "Text", owner="ann")
    views = sorted(checkout.path.glob(".foxroom/rooms/dev/[te][ap]*/**/*.yaml"))
    assert views
    for _ in range(2):
        for number, view in enumerate(views):
            view.write_bytes(mutated(chance, view.read_bytes()))
            view.with_name(f"new-{number}.yaml").write_bytes(
                mutated(chance, chance.choice((TASK_FILE, view.read_bytes())))
            )
        _use(checkout, chance)


def config(checkout, chance):
    checkout.add_segment("all", *history())
    good = b"format: 1\ntask_files: on-commit\nhistory: code\nsync: manual\nclaims: local\nsync_ref: refs/heads/a\n"
    for _ in range(15):
        (checkout.path / ".foxroom/config.yaml").write_bytes(mutated(chance, good))
        _run(checkout, chance.choice((["info", "dev"], ["init", "--history", "code"])))


def journal(checkout, chance):
    """The segment still has every event, so none may be missing afterwards."""
    checkout.add_segment("all", *history())
    checkout.room("lead").tasks.add("Ours")
    file = checkout.state_folder / "journal"
    lines = file.read_bytes().split(b"\n")
    lines = [mutated(chance, line) if chance.random() < 0.2 else line for line in lines]
    lines += [_odd_record(chance) for _ in range(10)]
    file.write_bytes(b"\n".join([*lines, b""]))
    (checkout.state_folder / "index.sqlite").unlink()
    _use(checkout, chance)
    assert {"m1", "t1", "p1"} <= {entry.id for entry in checkout.room().entries()}


def _odd_record(chance):
    segment = ["dev", ".foxroom/rooms/dev/timeline/all.jsonl", ["m1", "t1"]]
    kind, good = chance.choice((("segment", segment), ("request", ["key", "fingerprint", [["dev", "m1"]]])))
    return f"{kind}\t{json.dumps(with_odd_values(chance, good, odds=0.4))}".encode()


def imports(checkout, chance):
    checkout.add_segment("all", *history())
    fitting = _fitting([BEAD, ISSUE, bead("bd-1"), bead("bd-2")])
    for _ in range(2):  # the second changes what the first brought
        beads = [with_odd_values(chance, BEAD | {"id": f"bd-{n}"}, fitting) for n in range(15)]
        issues = [with_odd_values(chance, ISSUE | {"number": n}, fitting) for n in range(15)]
        for n in range(15):
            outside(checkout, f"backlog/tasks/{n}.md", mutated(chance, BACKLOG_TASK.replace(b"1.2", b"%d" % n)))
        sources = {
            "beads": outside(checkout, "issues.jsonl", "\n".join(map(json.dumps, beads))),
            "github": outside(checkout, "issues.json", json.dumps(issues)),
            "backlog": checkout.sandbox.root / "backlog",
        }
        for kind, path in sources.items():
            _run(checkout, ["import", kind, "dev", str(path), "--allow-older"])
    _use(checkout, chance)


def hook_input(checkout, chance):
    """The command hides every failure from the agent, so this calls what is behind it."""
    checkout.add_segment("all", *history())
    names = (
        "session_id",
        "agent_id",
        "prompt",
        "source",
        "error",
        "notification_type",
        "stop_hook_active",
        "tool_name",
    )
    for _ in range(30):
        cli = chance.choice(list(EVENTS))
        event = chance.choice([*EVENTS[cli].values(), "SessionStart", "SessionEnd", "StopFailure", "PreCompact"])
        odd = {name: chance.choice([*ODD, "\ud800"]) for name in chance.sample(names, 3)}
        said, note = [], str(checkout.state_folder / "hooks/note")
        payload = {"hook_event_name": event, "session_id": "one", **odd}
        answer_hook(str(checkout.path), cli, payload, said.append, note, [None] * 3)
        assert all(isinstance(json.loads(text), dict) for text in said)


def _use(checkout, chance):
    for command in (*_some(chance, READERS, 15), ["task", "list", "dev", "--all"], *_some(chance, WRITERS[:-1], 15)):
        _run(checkout, command)


def _run(checkout, command):
    assert harm_in_text("".join(said_by(checkout, *command, actor="lead"))) == []


ROUNDS = {round.__name__.replace("_", " "): round for round in (events, files, config, journal, imports, hook_input)}
