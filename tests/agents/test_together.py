"""Agents that run Foxroom's commands themselves."""

import re

import pytest
from mock_model import Step

from foxroom.features.conflicts import notices


def test_claude_asks_codex_and_gets_the_answer(rig):
    claude, codex = rig.up("claude", "codex")

    def reply_as_the_letter_says(request):
        return re.search(r'Reply: (foxroom send .*?) "TEXT"', request.news)[1] + " 'Yes: it backs off.'"

    rig.model.plan("codex", Step(run=reply_as_the_letter_says))
    claude.prompt("ask-codex", Step(run="foxroom send dev 'Is the retry path safe?' --to codex --reply-expected"))

    assert "from claude (agent) to you, reply expected" in codex.receives("Is the retry path safe?").news
    assert "from codex (agent) to you" in claude.receives("Yes: it backs off.").news
    claude.rests()
    codex.rests()
    assert claude.times_told("Yes: it backs off.") == 1
    assert rig.work.messages() == ["Is the retry path safe?", "Yes: it backs off."]
    assert not rig.work.json("inbox", "dev", "--as", "codex")


def test_codex_sends_reads_and_claims_in_its_sandbox(rig):
    if why := rig.why_codex_has_no_sandbox():
        pytest.skip(f"Codex's sandbox does not run on this machine: {why}")
    task = rig.room.tasks.add("Audit").id
    rig.room.send("said-before-it-came")
    [codex] = rig.up("codex")
    commands = (  # after `env` they match no rule that would let them out
        "touch .git/written",
        "env foxroom send dev from-inside",
        "env foxroom read dev",
        f"env foxroom task claim dev {task}",
    )
    _, *steps = codex.prompt("get-to-work", *(Step(run=command) for command in commands), Step())
    rig.wait_for(lambda: steps[-1].request, "its last step")
    probe, sent, read, claimed = (step.request.news for step in steps)

    assert "Read-only file system" in probe
    assert all("exited with code 0" in output for output in (sent, read, claimed))
    assert "provisional" in sent
    assert "said-before-it-came" in read
    assert "provisional" in claimed
    assert (rig.work.task(task).owner, rig.work.messages()[-1]) == ("codex", "from-inside")


def test_an_edit_leads_to_a_warning_of_the_conflict_between_two_steps(rig):
    rig.work.git("worktree", "add", "--quiet", "-b", "other", rig.sandbox.root / "other")
    rig.sandbox.outside.write("other/app.py", "as the other wants\n")
    [gemini] = rig.up("gemini", options=["--worktrees"])
    wait = Step(run="echo next", held=True)
    gemini.prompt("change-the-file", Step(run="echo mine >app.py"), wait, Step())
    rig.wait_for(lambda: rig.work.project()._store.local.get(notices.NOTICES, "gemini"), "the loop to see it")
    wait.released.set()
    request = gemini.receives("would conflict with other")
    assert request.after_a_tool and "app.py:1, where theirs has: as the other wants" in request.news
    gemini.rests()
    assert gemini.times_told("would conflict") == 1
