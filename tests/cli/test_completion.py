"""Completion: what is offered, and that real shells take it."""

import shutil

import pytest
from planning import planned
from sandboxes import message, wait_for

SHELLS = {
    "bash": (["--norc", "--noprofile"], 'eval "$(foxroom completion bash)"'),
    "zsh": (["-f"], 'autoload -U compinit; compinit -u; eval "$(foxroom completion zsh)"'),
    "fish": (["--no-config"], "set -g fish_autosuggestion_enabled 0; foxroom completion fish | source"),
}


def offered(checkout, line):
    done = checkout.fox("complete-line", "--", f"foxroom {line}")
    return [offer.partition("\t")[0] for offer in done.stdout.splitlines()]


def test_each_place_offers_what_belongs_there(sandbox, work, task):
    lead, ops = work.room("lead"), work.project("cy").create_room("ops")
    epic, entry, deploy = lead.epics.start("Retries").id, lead.send("Hello").id, ops.tasks.add("Deploy").id
    reminder = lead.reminders.add("ann", "Look").id
    for line, expected in {
        "ta": ["task"],
        "room task re": ["review", "reassign", "reclaim", "reopen"],
        "send ": ["dev", "ops"],
        "send dev 'two words' --reply-e": ["--reply-expected"],
        "send dev Hi --to ": ["lead", "ann", "bob"],
        "send ops --json --to=": ["--to=cy"],
        "send dev --to @": ["@coordinator", "@all"],
        "send dev --sender a": ["ann"],
        "send dev 'an open quote ": [],
        "kick dev b": ["bob"],
        "task claim ": ["dev", "ops"],
        "task claim dev ": [task],
        "task claim ops --id ": [deploy],
        "task add dev --depends-on ": [task],
        f"ack dev {entry[:8]}": [entry],
        "epic show dev ": [epic],
        "remind cancel dev ": [reminder],
        "help task cl": ["claim"],
        f"forward ops --from dev {entry[:8]}": [entry],
        f"forward dev {entry[:8]}": [],
        "forward ops --from dev --to ": ["cy"],
        "mode dev s": ["sequential"],
        "up claude co": ["codex"],
        "init --history s": ["sync-branch"],
    }.items():
        assert offered(work, line) == expected, line
    assert offered(sandbox.outside, "-C work read o") == ["ops"]
    assert offered(sandbox.outside, "read ") == []


def test_completing_marks_nothing_read_and_offers_no_name_that_a_shell_would_run(work):
    work.room("ann").send("Hello", to="bob")
    work.add_segment("odd", {**message("j1", ""), "type": "member.joined", "member": "$(touch${IFS}x)"})
    assert offered(work, "send dev --as bob --to ") == ["lead", "ann", "bob"]
    assert len(work.room("bob").inbox().entries) == 1


@pytest.mark.parametrize("shell", SHELLS)
def test_a_real_shell_completes_rooms_members_ids_and_paths(sandbox, work, task, shell):
    options, loading = SHELLS[shell]
    assert shutil.which(shell), f"Run: sh scripts/ensure-program {shell}"
    work.room().join("actor:coder:luna")
    pane = sandbox.pane(shell, *options)
    sandbox.tmux("send-keys", "-t", pane.id, f"cd {work.path}; {loading}; echo load''ed", "Enter")
    wait_for(lambda: "loaded" in pane.screen, "the script to load")
    for typed, whole in {
        "foxroom inb": "foxroom inbox",
        "foxroom read d": "foxroom read dev",
        "foxroom send dev 'Hi there' --to actor:c": "--to actor:coder:luna",
        "foxroom send dev Hi --to=b": "--to=bob",
        "foxroom task claim dev ": f"claim dev {task}",
        "foxroom why app": "why app.py",
    }.items():
        sandbox.tmux("send-keys", "-t", pane.id, "C-u", typed, "Tab")
        wait_for(lambda whole=whole: whole in pane.screen, f"{shell} to complete {typed!r}")


def test_task_commands_offer_stories_too(work):
    story = work.room("lead").stories.add(planned(work).milestone, "Add jitter").id
    assert offered(work, "task claim dev ") == [story]
