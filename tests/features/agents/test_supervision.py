import os
from unittest import mock

import pytest
from panes import delivering, press, shell
from sandboxes import wait_for
from stand_in_teams import confined, hears, hook, make_exit, starts, states, type_to

from foxroom.features.agents import restoring, supervision


@pytest.fixture(autouse=True)
def _stand_ins(sandbox):
    with (
        confined(sandbox),
        mock.patch.object(supervision, "SCREEN_LAG", -1),
        mock.patch.object(supervision, "EVERY", 50),
    ):
        yield


@pytest.fixture
def owner(work, task):
    """bob runs in a pane, and owns the task."""
    work.project().agents.spawn(name="bob", room="dev")
    work.room("bob").tasks.claim(task)


def alerts(work):
    """All that there are after one more of the loop's rounds."""
    supervision.supervise(work.project()._store, None, lambda _: None)
    entries = work.room().subscribe(limit=None, follow=False)
    return [(entry.to, entry.body.partition(",")[0]) for entry in entries if entry.kind == "alert"]


def shows(work, text, *, shown=True):
    wait_for(
        lambda: (text in "\n".join(work.project().agents.screen("bob", lines=1))) == shown, f"a change of {text!r}"
    )


def test_the_loop_reports_a_blocked_tasks_owner_who_exits_once_for_each_exit(sandbox, work, task, owner):
    told = sandbox.root / "told"
    work.git(
        "config", "foxroom.notifyCommand", '{ echo "$FOXROOM_ROOM $FOXROOM_MEMBER $FOXROOM_TASK"; cat; } >> ~/told'
    )
    work.room("bob").tasks.block(task, "No data")
    text = f"dev bob {task}\nbob has exited, and owns task {task}.\nBring it back: foxroom restore dev bob\n"
    with delivering(work):
        make_exit(work, "bob")
        wait_for(lambda: told.exists() and told.read_text() == text, "the notify command")
    assert alerts(work) == [("lead", "bob has exited")]

    work.project().agents.restore("dev", "bob")
    make_exit(work, "bob")
    assert alerts(work) == alerts(work) == [("lead", "bob has exited")] * 2
    assert told.read_text() == text * 2


def test_nobody_is_told_of_one_who_owns_nothing_or_was_ended_on_purpose(work, task, owner):
    agents = work.project().agents
    agents.spawn(name="ann", room="dev")
    make_exit(work, "ann")
    agents.stop("bob")
    assert alerts(work) == []
    agents.spawn(name="bob", room="dev", worktree=True)
    agents.down()
    assert alerts(work) == []
    agents.stop("bob", remove_worktree=True)
    assert alerts(work) == []


def test_a_usage_limit_is_reported_once_though_the_agent_tries_again(work, owner):
    work.git("config", "foxroom.notifyCommand", "exit 7")
    for word in ("LIMIT", "again", "LIMIT"):
        type_to(work, "bob", word, "Enter")
        shows(work, "usage limit", shown=word == "LIMIT")
        assert alerts(work) == [("lead", "bob has hit a usage limit")]
    assert work.warnings == ["foxroom.notifyCommand exited with 7."]


def test_a_limit_that_only_a_hook_tells_of_is_reported_to_the_room_if_it_is_the_coordinators(work, task):
    work.room("lead").tasks.claim(task)
    hook(work, "lead", "StopFailure", error="rate_limit")
    assert alerts(work) == [(None, "lead has hit a usage limit")]


def test_a_dialog_is_reported_only_once_it_has_been_open_too_long(work, owner):
    type_to(work, "bob", "ASK", "Enter")
    shows(work, "esc to cancel")
    assert alerts(work) == []
    work.room("lead").patch(dialog_alert_after="1ms")
    assert wait_for(lambda: alerts(work), "the alert") == alerts(work) == [("lead", "bob is waiting at a dialog")]


def test_the_time_at_one_dialog_does_not_count_for_the_next(work, task):
    work.room("bob").tasks.claim(task)
    hook(work, "bob", "PermissionRequest")
    assert alerts(work) == []
    hook(work, "bob", "PostToolUse")
    hook(work, "bob", "PermissionRequest")
    now = supervision.clock.now_ms
    with mock.patch.object(supervision.clock, "now_ms", lambda: now() + 400_000):
        assert alerts(work) == []
    with mock.patch.object(supervision.clock, "now_ms", lambda: now() + 800_000):
        assert alerts(work) == [("lead", "bob is waiting at a dialog")]


def test_an_agent_with_no_hooks_that_leaves_its_shell_behind_has_exited(sandbox, work, task):
    pane = shell(sandbox, "sh")
    press(pane, "claude; echo ba''ck", "Enter")
    starts(work, "unnamed")
    work.room().join("bob", pane=pane.id)
    work.room("bob").tasks.claim(task)
    assert alerts(work) == []
    press(pane, "QUIT", "Enter")
    wait_for(lambda: "back" in pane.screen, "the shell")
    assert alerts(work) == [("lead", "bob has exited")]


def test_a_mention_restores_an_agent_only_where_the_room_allows_it(work):
    project = work.project()
    project.agents.restore("dev", "bob", agent="claude", agent_session="its-session", skip_permissions=True)
    work.room().send("Before it was stopped", to="bob")
    project.agents.stop("bob")
    work.fox("patch", "dev", "--restore-on-mention", "--as", "lead")
    work.room().send("@all Lunch")
    assert not restoring.restore_the_mentioned(project._store, None)
    work.room("lead").patch(restore_on_mention=False)
    work.room().send("Are you there, @bob?")
    assert not restoring.restore_the_mentioned(project._store, None)

    with delivering(work):
        work.room("lead").patch(restore_on_mention=True)
        hears(work, "bob", "Are you there")
    assert starts(work, "bob", 2)[1][:-1] == ["--resume", "its-session", "--"]


def test_a_mention_is_one_try_at_an_agent_that_cannot_start(sandbox, work):
    project = work.project()
    project.agents.spawn(name="bob", room="dev")
    make_exit(work, "bob")
    os.unlink(sandbox.root / "bin/claude")
    work.room("lead").patch(restore_on_mention=True)
    work.room().send("Are you there?", to="bob")
    assert [restoring.restore_the_mentioned(project._store, None) for _ in range(2)] == [True, False]
    assert "bob was not restored" in work.warnings[-1]
    assert states(work) == {"bob": "exited"}
