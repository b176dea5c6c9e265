"""The command line as a person meets it: alone, in help, after a slip, and when it is interrupted."""

import json
import signal
from unittest import mock

import click
import pytest
from planning import planned
from sandboxes import PATIENCE, message, wait_for

from foxroom import NotFound
from foxroom.cli.commands import foxroom as root_command
from foxroom.cli.help_text import commands_below
from foxroom.core import clock


def test_alone_it_says_how_to_begin_and_makes_nothing(sandbox):
    assert "git init" in sandbox.outside.fox().stdout
    repository = sandbox.repository()
    assert "foxroom up claude codex" in repository.fox().stdout
    assert repository.json(expect=1)["error"] == "not_initialized"
    assert not repository.state_folder.exists()
    repository.project().init()
    assert "No rooms yet" in repository.fox().stdout


def test_alone_it_shows_where_you_are_and_what_needs_you_on_one_screen(work, task):
    assert "Nothing needs you." in work.fox("--as", "bob").stdout
    work.room("bob").tasks.claim(task)
    for number in range(30):
        work.room("ann").send(f"Question {number}?", to="bob", reply_expected=True)
    shown = work.fox("--as", "bob").stdout
    assert shown.startswith(f"{work.path}, on main. You are bob.\nRooms:\n  dev: 3 members, 1 open task, 31 unread\n")
    assert "For you (4 of 30; see: foxroom catchup --all --as bob):" in shown
    assert f"{task} in_progress (bob): Audit" in shown
    assert len(shown.splitlines()) < 24
    seen = work.json("--as", "bob")
    assert (seen["member"], len(seen["for_you"]), seen["rooms"][0]["unread"]) == ("bob", 30, 31)


def every_context():
    root = click.Context(root_command, info_name="foxroom", terminal_width=78)
    commands = list(commands_below(root))
    return list({id(one): one for one in [root, *commands, *(command.parent for command in commands)]}.values())


def test_all_help_fits_a_screen_and_ends_with_an_example_of_that_command():
    for context in every_context():
        lines = context.get_help().splitlines()
        assert len(lines) <= (23 if isinstance(context.command, click.Group) else 40), context.command_path
        assert lines[-1].startswith(f"Example: {context.command_path.removesuffix(' run')}"), context.command_path


def test_help_explains_a_command_or_lists_them_all(sandbox):
    fox = sandbox.outside.fox
    assert fox("help").stdout == fox("--help").stdout
    assert fox("help", "room", "tasks", "claim").stdout == fox("task", "claim", "-h").stdout
    listed = [line.split("  ")[0] for line in fox("help", "--all").stdout.splitlines()]
    assert {"send", "task claim", "uninstall"} <= set(listed)
    assert "Did you mean send" in fox("help", "sned", expect=2).stderr


SLIPS = {
    "first letter": lambda id: "u" + id[1:],
    "last letter": lambda id: id[:-1] + "u",
    "one left out": lambda id: id[:3] + id[4:],
    "one too many": lambda id: id[:3] + "u" + id[3:],
    "two swapped": lambda id: id[0] + id[2] + id[1] + id[3:] + "u" * (id[1] == id[2]),
    "capitals": lambda id: id.upper() + "u" * id.isdigit(),
    "in a prefix": lambda id: id[:2] + "u" + id[3:6],
    "a garbled end": lambda id: id[:8] + "uuuu",
}


@pytest.mark.parametrize("slip", SLIPS.values(), ids=SLIPS)
def test_a_mistyped_id_suggests_the_right_one(work, slip):
    room = work.room("lead")
    task, entry, epic = room.tasks.add("Audit").id, room.send("Hello").id, room.epics.start("Retries").id
    for look_up, id in (
        (room.tasks.claim, task),
        (room.ack, entry),
        (room.epics.show, epic),
        (room.reminders.cancel, room.reminders.add("ann", "Look").id),
        (work.project().tokens.revoke, work.project().tokens.add("ann").id),
    ):
        with pytest.raises(NotFound) as caught:
            look_up(slip(id))
        assert f"Did you mean {id}?" in caught.value.hint


def test_an_id_is_suggested_also_with_no_room_named_and_only_one_of_the_right_kind(work, task):
    work.project("lead").create_room("ops")
    assert f"Did you mean {task}?" in work.json("task", "claim", f"u{task[1:]}", expect=2)["hint"]
    entry = work.room("ann").send("Hello").id
    assert "Did you mean" not in work.json("task", "claim", "dev", f"u{entry[1:]}", expect=2)["hint"]


def test_times_are_relative_in_text_and_exact_in_json(work):
    now, minute = clock.now_ms(), 60_000
    ages = {"30m ago": 30.5 * minute, "5h ago": 330 * minute, "3d ago": 3.5 * 1440 * minute}
    times = [clock.to_iso(now - int(age)) for age in ages.values()] + ["2020-02-03T04:05:06.789Z"]
    work.add_segment("past", *({**message(f"m{n}", "Hi", clock=n), "at": at} for n, at in enumerate(times)))
    shown = work.fox("read", "dev", env={"TZ": "UTC"}).stdout.splitlines()
    assert [line[3:].partition(" ann")[0] for line in shown[:4]] == [*ages, "2020-02-03 04:05"]
    assert [entry["at"] for entry in work.json("read", "dev")[:4]] == times


@pytest.mark.parametrize("line", ["next dev", "send dev Well? --to bob --await-reply"])
def test_ctrl_c_ends_a_wait_quietly(work, line):
    waiting = work.start(*line.split(), "--as", "ann", "--json")
    wait_for(lambda: work.room().status().members[1].engagement == "listening", "the wait to begin")
    waiting.send_signal(signal.SIGINT)
    assert waiting.wait(PATIENCE) == 130
    assert all(printed.startswith("Sent ") for printed in waiting.output.splitlines())


def test_the_cadence_prompt_is_enough_for_an_agent_with_no_memory(work, task):
    work.room("bob").tasks.claim(task)
    work.room("bob").read()
    check = work.json("cadence", "dev", "--as", "bob")
    assert f"room dev, where you are bob. Reply mode: open. Your tasks: {task} (Audit)." in check["prompt"]
    read, inbox = check["prompt"].split("`")[1::2]
    for text in ("First", "Second"):
        work.room("ann").send(text, to="bob", reply_expected=True)
        assert [entry["body"] for entry in json.loads(work.run("sh", "-c", f"{read} --json").stdout)] == [text]
        assert text in work.run("sh", "-c", inbox).stdout


def test_the_id_of_a_story_is_not_searched_as_a_mistyped_tasks(work):
    story = work.room("lead").stories.add(planned(work).milestone, "Add jitter").id
    with mock.patch("foxroom.features.rooms.queries.meant_by") as search:
        assert work.room("ann").tasks.claim(story).owner == "ann"
    search.assert_not_called()
