"""The commands are declared by hand, for their help and a quick start. They must offer what the API's methods take."""

import inspect
import re

import click
import pytest

import foxroom
from foxroom.api.choices import TASK_ACTIONS
from foxroom.cli.commands import foxroom as root


def in_group(group, client, names):
    return {f"{group} {name}": getattr(client, name) for name in names.split()}


METHODS = {
    "send": foxroom.Room.send,
    "forward": foxroom.Room.forward,
    "ack": foxroom.Room.ack,
    "status": foxroom.Room.status,
    "create": foxroom.Project.create_room,
    "board": foxroom.Tasks.board,
    "invoke": foxroom.Turns.invoke,
    "story state": foxroom.Stories.move,
    **in_group("task", foxroom.Tasks, " ".join(["add list next show tree", *TASK_ACTIONS])),
    **in_group("story", foxroom.Stories, "add edit show list"),
    **in_group("epic", foxroom.Epics, "start ask answer finalize shape edit close reopen list resume next"),
    **in_group("milestone", foxroom.Milestones, "start criteria edit review list"),
    **in_group("log", foxroom.DeliveryLog, "append show"),
    **in_group("interview", foxroom.Interviews, "start ask answer verify list"),
    **in_group("remind", foxroom.Reminders, "add list cancel"),
    **in_group("shift", foxroom.Shifts, "start"),
}
# The command line's name for a parameter, where it has another.
CALLED = {"statuses": "status", "states": "status"}
# Programs page through a list, where people ask for --all. The console filters, where a shell has `search` and `list`.
ONLY_FOR_PROGRAMS = {"task list": {"after", "text"}, "board": {"holder", "text", "ready"}}


def command_at(path):
    command = root
    for name in path.split():
        command = command.command_named(name)
    return command


def names_offered(command):
    """The names of its options, and those that its usage line gives its arguments."""
    usage = " ".join(command.collect_usage_pieces(click.Context(command)))
    return {*(parameter.name for parameter in command.params), *re.findall(r"[a-z_]+", usage.lower())}


@pytest.mark.parametrize("path", METHODS)
def test_a_command_offers_every_parameter_of_its_method(path):
    offered = names_offered(command_at(path)) | ONLY_FOR_PROGRAMS.get(path, set())
    _, *parameters = inspect.signature(METHODS[path]).parameters.values()
    keywords = [one.name for one in parameters if one.kind == one.KEYWORD_ONLY]
    assert [name for name in keywords if offered.isdisjoint({name, CALLED.get(name)})] == []


@pytest.mark.parametrize("path", METHODS)
def test_a_commands_option_repeats_where_its_method_takes_a_list(path):
    parameters = inspect.signature(METHODS[path]).parameters
    for option in command_at(path).params:
        if isinstance(option, click.Option) and option.name in parameters:
            default = parameters[option.name].default
            assert option.multiple or not isinstance(default, tuple), option.name
            assert option.is_flag or not isinstance(default, bool), option.name
