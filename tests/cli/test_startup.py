"""Agents run these commands at every step, so what they import and start must not creep."""

import json
import shutil
import sys

import pytest
from sandboxes import SOURCE

EVERYDAY = {
    "send": ("send", "dev", "hello"),
    "an agent's send": ("send", "dev", "hello", "--to", "ann", "--as", "bob"),
    "read": ("read", "dev"),
    "inbox": ("inbox", "dev", "--as", "bob"),
    "task list": ("task", "list", "dev"),
    "task add": ("task", "add", "dev", "--title", "One more"),
}
HEAVY = {
    "dataclasses",
    "filelock",
    "hashlib",
    "libtmux",
    "locale",
    "logging",
    "pathlib",
    "psutil",
    "pydantic",
    "pygit2",
    "ruamel",
    "subprocess",
    "watchdog",
}
SPY = """\
import json, sys, click
before = set(sys.modules)
from foxroom.cli.main import run
assert run(sys.argv[1:]) == 0
print(json.dumps(sorted(set(sys.modules) - before)), file=sys.stderr)
"""


def loaded_by(work, *command):
    return json.loads(work.run("python", "-c", SPY, *command).stderr)


@pytest.mark.parametrize("command", EVERYDAY.values(), ids=EVERYDAY)
def test_an_everyday_command_loads_nothing_heavy_and_starts_no_process(work, command):
    work.room("lead").patch(repeat_window=0)
    work.room("ann").tasks.add("Something to list")
    work.fox(*command)  # the first fills the caches
    loaded = loaded_by(work, *command)
    assert "foxroom.store.store" in loaded
    assert "foxroom.features.panes.bindings" not in loaded
    assert command[0] != "send" or "foxroom.features.tasks.model" not in loaded
    assert "foxroom.cli.groups" not in loaded
    assert not any(name.startswith("foxroom.features.plans") for name in loaded)
    assert HEAVY.isdisjoint(name.partition(".")[0] for name in loaded)


def test_a_claim_that_needs_no_remote_loads_no_library_and_still_notes_its_branch(work):
    work.git("switch", "--quiet", "--create", "retry/jitter")
    first, second = (work.room("ann").tasks.add(title).id for title in ("First", "Second"))
    work.fox("task", "claim", "dev", first, "--as", "bob")
    loaded = loaded_by(work, "task", "claim", "dev", second, "--as", "bob")
    libraries = HEAVY - sys.stdlib_module_names  # it runs git, to see whether the checkout is up to date
    assert libraries.isdisjoint(name.partition(".")[0] for name in loaded)
    assert work.task(second).branch == "retry/jitter"


def test_the_program_runs_from_a_zip_file_where_it_cannot_find_its_modules_directly(work, tmp_path):
    archive = shutil.make_archive(tmp_path / "packed", "zip", SOURCE, "foxroom")
    program = "import foxroom.__main__ as entry; print(entry.__file__); entry.main()"
    shown = work.run("python", "-c", program, "read", "dev", env={"PYTHONPATH": archive}).stdout
    assert shown.startswith(archive)
    assert "created the room" in shown


def test_bytecode_is_used_only_while_it_is_current(work, tmp_path):
    shutil.copytree(SOURCE / "foxroom", tmp_path / "foxroom", ignore=shutil.ignore_patterns("__pycache__"))
    source, copy = tmp_path / "foxroom/cli/messages.py", {"PYTHONPATH": str(tmp_path)}

    def inbox():
        return work.fox("inbox", "dev", "--as", "bob", env=copy).stdout

    assert inbox() == inbox() == "Nothing needs you.\n"
    source.write_text(source.read_text().replace("Nothing needs you.", "Upgraded."))
    assert inbox() == "Upgraded.\n"
    (bytecode,) = source.parent.glob("__pycache__/messages.*")
    bytecode.write_bytes(b"\0\0\r\n" + bytecode.read_bytes()[4:16] + b"of another Python")
    assert inbox() == "Upgraded.\n"
