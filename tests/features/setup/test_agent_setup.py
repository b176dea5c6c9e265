"""`foxroom setup` adds to an agent's files, and `--remove` leaves them as they were."""

import json
import shutil

import pytest
from agent_settings import SPELLINGS, everything, status
from hook_runner import context_in, payload
from refusals import refused

from foxroom.agent_clis import json_text
from foxroom.agent_clis.settings_files import with_hooks, with_rules, without_hooks, without_rules

FILES = {
    "claude": (".claude/settings.json", "CLAUDE.md"),
    "codex": (".codex/hooks.json", "AGENTS.md"),
    "gemini": (".gemini/settings.json", "GEMINI.md"),
}
THEIRS = {"matcher": "Bash", "hooks": [{"type": "command", "command": "echo '}' // \"é\""}]}
SETTINGS = {"permissions": {"allow": ["Bash(foxroom:*)"]}, "hooks": {"Stop": [THEIRS], "enabled": True}}


def command_in(path, event="SessionStart"):
    return json.loads(path.read_text())["hooks"][event][-1]["hooks"][0]["command"]


@pytest.mark.parametrize("cli", FILES)
def test_setting_up_and_removing_leave_no_trace_in_any_worktree(work, cli):
    side, project = work.worktree("side"), work.project()
    before = everything(work) | everything(side)
    foreseen = project.setup(cli, dry_run=True)
    assert everything(work) | everything(side) == before
    assert project.setup(cli) == foreseen
    assert "foxroom prime" in (work.path / FILES[cli][1]).read_text()
    assert project.setup(cli) == []
    side.project().setup(cli, remove=True)
    assert everything(work) | everything(side) == before
    assert project.setup(cli, remove=True) == []


def test_it_shows_what_it_changes(work):
    work.write(".claude/settings.json", SPELLINGS["compact"])
    work.worktree("side")
    assert work.fox("setup", "claude", "--dry-run").stdout.startswith("Would be changed: ")
    done = work.fox("setup", "claude")
    *lines, next_step = done.stdout.replace(f"{work.sandbox.root}/", "").splitlines()
    assert [line for line in lines if not line.startswith("    +")] == [
        "Changed: work/.claude/settings.json",
        "Created: work/CLAUDE.md",
        *(f"Created: work/.claude/skills/foxroom-{role}/SKILL.md" for role in ("lead", "worker", "reviewer")),
        "Created: side/.claude/settings.local.json",
    ]
    assert "    +on SessionStart, Stop:" in lines
    assert len(lines) < 30 and "foxroom join" in next_step
    assert work.fox("setup", "claude").stdout == "Nothing to change.\n"
    assert "Did you mean" in work.fox("setup", "cluade", expect=2).stderr


@pytest.mark.parametrize("text", SPELLINGS.values(), ids=SPELLINGS)
def test_settings_keep_every_character_so_any_clone_can_remove_ours(text):
    changed = with_hooks(text, "claude")
    remaining = iter(changed)
    assert all(character in remaining for character in text)
    ours = json.loads(with_hooks("", "claude"))["hooks"]
    theirs = json_text.parse(text).get("hooks", {})
    assert json_text.parse(changed)["hooks"] == theirs | {e: theirs.get(e, []) + groups for e, groups in ours.items()}
    assert "\r\n" not in text or "\n" not in changed.replace("\r\n", "")
    assert with_hooks(changed, "claude") == changed
    assert without_hooks(changed) == text


@pytest.mark.parametrize("text", ["Mine\n", "No last newline", "\ufeffWindows\r\n\r\n", "Old Mac\r", "\n", "\udce9\n"])
def test_rules_keep_every_character(text):
    changed = with_rules(text)
    assert changed.startswith(text) and with_rules(changed) == changed
    assert without_rules(changed) == text


def test_what_the_user_wrote_around_our_rules_stays():
    first = with_rules("") + "After\n"
    assert with_rules(first) == first and without_rules(first) == "After\n"
    assert without_rules(with_rules("Before") + "After\n") == "Before\nAfter\n"
    unclosed = with_rules("").replace("<!-- /foxroom -->", "Mine")
    assert without_rules(with_rules(unclosed)) == unclosed


def test_what_the_user_added_among_our_hooks_stays_and_an_old_hook_is_replaced():
    settings = json.loads(with_hooks("", "codex"))
    settings["hooks"]["Stop"][0]["hooks"].append(THEIRS["hooks"][0])
    settings["hooks"]["PreToolUse"].append(THEIRS)
    settings["hooks"]["Retired"] = [{"hooks": [{"type": "command", "command": "foxroom agent-hook codex"}]}]
    text = json.dumps({**settings, "later": 1}, indent=2)
    renewed = json.loads(with_hooks(text, "codex"))["hooks"]
    assert "Retired" not in renewed and renewed["PreToolUse"] == settings["hooks"]["PreToolUse"]
    left = {"hooks": {"PreToolUse": [THEIRS], "Stop": [{"hooks": THEIRS["hooks"]}]}, "later": 1}
    assert json.loads(without_hooks(text)) == left


def test_empty_things_and_the_files_mode_come_back(work):
    for text in ("", "{}", '{ "hooks": { } }\n', '{"hooks": {"Stop": []}, "a": 1}'):
        work.write(".codex/hooks.json", text).chmod(0o600)
        work.write("AGENTS.md", "")
        before = everything(work)
        work.project().setup("codex")
        assert "agent-hook codex" in command_in(work.path / ".codex/hooks.json", "Stop")
        work.project().setup("codex", remove=True)
        assert everything(work) == before


def test_a_file_that_cannot_be_read_is_named_and_nothing_is_changed(work):
    for name, data, why in (
        (".claude/settings.json", b'{\n"a": 1,\n}', "line 3"),
        (".claude/settings.json", b"[]", "not an object"),
        (".claude/settings.json", b'{"hooks": {"Stop": {}}}', '"Stop"'),
        (".claude/settings.json", "{}".encode("utf-16"), "not UTF-8"),
        ("CLAUDE.md", "Mine".encode("utf-16"), "not UTF-8"),
        (".claude/settings.json/x", b"", "directory"),
        (".claude", b"", "not a folder"),
    ):
        work.write(name, "").write_bytes(data)
        before = everything(work)
        with refused("bad_settings", 2) as refusal:
            work.project().setup("claude")
        assert why in str(refusal.value) and everything(work) == before
        work.git("clean", "-fdq", "--exclude=.foxroom")


def test_rules_that_two_agents_share_by_a_link_stay_until_both_are_removed(work):
    rules = work.write("AGENTS.md", "Mine\n")
    (work.path / "CLAUDE.md").symlink_to("AGENTS.md")
    for cli in ("claude", "codex"):
        work.project().setup(cli)
    work.project().setup("claude", remove=True)
    assert rules.read_text().count("## Foxroom") == 1 and (work.path / "CLAUDE.md").is_symlink()
    work.project().setup("codex", remove=True)
    assert rules.read_text() == "Mine\n"


def test_no_link_leads_it_out_of_the_checkout(sandbox, work):
    outside, side = sandbox.outside.write("elsewhere/rules.md", "Mine\n"), work.worktree("side")
    (work.path / "CLAUDE.md").symlink_to(outside)
    (side.path / ".claude").symlink_to(outside.parent)
    assert [change.action for change in work.project().setup("claude")] == ["created"] * 4 + ["skipped"] * 2
    with refused("symlink", 2):
        side.project().setup("claude")
    assert [change.action for change in work.project().setup("claude", remove=True)] == ["removed"] * 4
    assert [path.read_text() for path in outside.parent.iterdir()] == ["Mine\n"]


@pytest.mark.parametrize("how", [("merge", "--ff-only"), ("merge", "--no-ff", "--no-edit"), ("rebase",)])
def test_other_worktrees_get_hooks_at_once_and_can_still_take_the_commit(work, how):
    side = work.worktree("side")
    if how != ("merge", "--ff-only"):
        side.write("theirs.py", "")
        side.commit_all()
    for cli in FILES:
        work.project().setup(cli)
    for name in (".claude/settings.local.json", ".codex/hooks.json", ".gemini/settings.json"):
        assert "agent-hook" in command_in(side.path / name)
    assert status(side) == ""
    work.commit_all("Set up agents")
    side.git(*how, "main")
    assert status(side) == "" and (side.path / "CLAUDE.md").exists()


def test_what_git_tracks_in_another_worktree_is_left_to_the_merge(work):
    work.write(".gemini/settings.json", '{"theme": "dark"}\n')
    work.commit_all()
    side = work.worktree("side")
    assert "Git tracks its .gemini/settings.json" in work.fox("setup", "gemini").stdout
    work.commit_all()
    side.git("merge", "--quiet", "main")
    assert [change.action for change in work.project().setup("gemini", remove=True)][-2:] == ["skipped", "skipped"]
    assert status(side) == ""


def test_a_worktree_that_is_added_later_gets_hooks_when_an_agent_joins_from_it(work):
    work.project().setup("codex")
    side = work.worktree("side")
    side.room().join("cy")
    assert "agent-hook codex" in command_in(side.path / ".codex/hooks.json") and status(side) == ""

    side.write(".codex/hooks.json", (side.path / ".codex/hooks.json").read_text().replace(": 10", ": 1"))
    assert [change.action for change in work.project().setup("codex")] == ["changed"]
    side.project().setup("codex")
    assert status(side) == "?? .agents/\n?? .codex/\n?? AGENTS.md\n"


@pytest.mark.parametrize("cli", FILES)
def test_the_installed_command_runs_with_or_without_path_and_is_quiet_without_foxroom(sandbox, work, cli):
    work.fox("setup", cli)
    command, bare = command_in(work.path / FILES[cli][0]), sandbox.root / "bare"
    assert str(sandbox.root) not in command and "/bin" not in command
    bare.mkdir()
    (bare / "git").symlink_to(shutil.which("git"))

    def hook(**environment):
        given, environment = payload(work, "SessionStart"), {"FOXROOM_ACTOR": "bob", **environment}
        done = work.run(shutil.which("sh"), "-c", command, stdin=given, env=environment)
        return context_in(done.stdout) + done.stderr

    assert "you are bob" in hook() and "you are bob" in hook(PATH=str(bare))
    work.git("config", "foxroom.program", "/since/uninstalled/foxroom")
    assert hook(PATH=str(bare)) == ""
    work.git("config", "--unset", "foxroom.program")
    assert hook(PATH=str(bare)) == ""


def test_a_new_claude_md_keeps_the_projects_agents_md_in_force(work):
    work.write("AGENTS.md", "Run the tests.\n")
    work.project().setup("claude")
    rules = work.path / "CLAUDE.md"
    assert "\n@AGENTS.md\n" in rules.read_text()

    rules.write_text(rules.read_text().replace("@AGENTS.md\n\n", ""))
    assert "keeps claude from reading AGENTS.md" in work.fox("doctor", expect=1).stdout
    work.fox("init")
    rules.write_text(f"Mine\n\n{rules.read_text()}")
    work.project().setup("claude")
    assert rules.read_text().count("\n@AGENTS.md\n") == 1

    rules.write_text("Only mine\n")
    work.project().setup("claude")
    assert "AGENTS.md" not in rules.read_text()
