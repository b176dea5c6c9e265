"""What the README, the manual and the examples show really runs."""

import re
import shlex
import sys

import click
import pytest
import stand_in_agent
from landings import commit
from manual import blocks, page, part
from sandboxes import SOURCE, Checkout, wait_for
from stand_in_teams import confined, folder_of, hears, program

import foxroom
from foxroom.cli.commands import foxroom as root_command
from foxroom.cli.reference import reference
from foxroom.features.tasks.actions import ACTIONS

PAGES = [SOURCE / "README.md", SOURCE / "CONTRIBUTING.md", *sorted((SOURCE / "docs").glob("*/*.md"))]


def prose(text):
    return re.sub(r"(?ms)^```.*?^```$", "", text)


def anchors(text):
    headings = re.findall(r"(?m)^#+ (.+)$", prose(text))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_command_reference_is_current():
    assert page("docs/reference/commands.md") == reference(), "Run: make docs"


def test_the_quick_start_works_as_pasted(sandbox):
    (commands,) = [block for block in blocks(page("README.md"), "sh") if "foxroom create plan" in block]
    checkout = sandbox.repository()
    done = checkout.run("sh", "-ec", commands)
    assert done.stderr == ""
    assert "[reply expected]: Is the retry path safe?" in done.stdout
    assert checkout.git("status", "--porcelain") == ""


def test_the_first_commands_of_the_readme_start_two_agents_and_bring_one_a_message(sandbox):
    stand_in_agent.install(sandbox, "claude", "codex")
    (commands,) = [block for block in blocks(page("README.md"), "sh") if "foxroom down" in block]
    *start, down = commands.splitlines()
    checkout = sandbox.repository()
    try:
        checkout.run("sh", "-ec", "\n".join(start))
        claude, _ = (agent.id for agent in checkout.project().agents.list())
        assert "add retries" in wait_for(lambda: stand_in_agent.logged(sandbox, claude, "turn"), "a turn")[0]
    finally:
        checkout.run("sh", "-ec", down)


def test_the_commands_in_the_pages_on_rooms_and_conversation_run_in_order(sandbox):
    checkout = sandbox.repository()
    checkout.fox("init")
    commands = blocks(
        part("guide/rooms<Finding things") + part("guide/tasks#The life of a task") + part("guide/conversation"), "sh"
    )
    assert checkout.run("sh", "-ec", "\n".join(commands)).stderr == ""


@pytest.mark.parametrize(
    "name",
    [
        "guide/delivery#Panes",
        "guide/delivery<The loop",
        "guide/agents#Shifts",
        "guide/landing#Reviews",
        "guide/worktrees",
        "guide/moving-in#Importing",
        "reference/mcp",
    ],
)
def test_the_other_pages_use_commands_and_options_that_exist(name):
    lines = [line for block in blocks(part(name), "sh") for line in block.splitlines()]
    commands = [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("foxroom ")]
    assert commands
    for words in commands:
        context = click.Context(root_command)
        while isinstance(context.command, click.Group):
            if context.command.name == "loop" and not context.command.get_command(context, "".join(words[:1])):
                words.insert(0, "run")
            called, command, words = context.command.resolve_command(context, words)  # noqa: PLW2901
            context = (
                click.Context(command, context)
                if isinstance(command, click.Group)
                else command.make_context(called, words, context)
            )


def test_the_python_in_the_api_page_runs_in_order(sandbox):
    program = "\n".join(blocks(page("docs/reference/api.md"), "python"))
    assert sandbox.repository().run(sys.executable, "-W", "error", "-c", program).stderr == ""


def test_the_api_page_names_every_public_name_and_method():
    methods = [name for kind in (foxroom.Project, foxroom.Room, foxroom.Tasks) for name in dir(kind) if name[0] != "_"]
    text = page("docs/reference/api.md")
    assert [name for name in [*foxroom.__all__, *methods] if not re.search(rf"`{name}\b", text)] == []


def test_every_task_action_is_in_the_manual():
    for name, action in ACTIONS.items():
        assert re.search(rf"(?m)^\| `{name}\b", page("docs/guide/tasks.md"))
        assert f"`{action.type}`" in page("docs/reference/format.md")


def test_the_event_in_the_format_page_is_read_as_a_message(work):
    (line,) = blocks(page("docs/reference/format.md"), "json")
    work.write(".foxroom/rooms/dev/timeline/from-the-manual.jsonl", line)
    assert work.messages() == ["The nightly build failed."]
    assert work.warnings == []


@pytest.mark.parametrize("source", PAGES, ids=lambda source: source.name)
def test_links_resolve(source):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(source.read_text())):
        target = source.parent / path if path else source
        assert target.exists(), path
        assert not anchor or anchor in anchors(target.read_text()), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    assert [source.name for source in PAGES[2:] if f"({source.relative_to(SOURCE)})" not in page("README.md")] == []


def test_the_api_example_runs(sandbox, scratch):
    done = sandbox.outside.run(sys.executable, SOURCE / "examples/api.py", env={"TMPDIR": str(scratch)})
    assert "refused (already_claimed)" in done.stdout
    assert "Cap the retries: completed" in done.stdout


def test_the_readme_leads_from_an_epic_through_a_night_to_a_squash_and_a_second_day(sandbox):
    evening, morning, next_day = blocks(page("README.md").partition("## From an epic")[2], "sh")[:3]
    work = sandbox.repository()
    work.write("Makefile", "test:\n\t@cat Makefile\n")
    work.commit_all("Start")
    sandbox.publish(work)

    def does(name, path):
        tree = Checkout(sandbox, folder_of(work, name))
        id = tree.json("task", "next", "dev", "--claim", "--as", name)["id"]
        tree.fox("send", "dev", f"[DECISION] At most 30 s in {path}", "--task", id, "--as", name)
        commit(tree, {path: "CAP = 30\n"})
        tree.fox("task", "complete", "dev", id, "--as", name)
        wait_for(lambda: not work.task(id).unmerged, "the loop to land it")

    with confined(sandbox, "make"):
        stand_in_agent.install(sandbox, "claude", "codex")
        program(sandbox, "gh", 'for last; do :; done; cat "$last"')
        *planning, up = evening.splitlines()
        work.run("sh", "-ec", "\n".join(planning))
        lead = work.room("lead")
        epic = work.room().epics.show().id
        work.run("sh", "-ec", up.replace("ID", epic))
        hears(work, "lead", "you coordinate")
        milestone = lead.milestones.start(lead.epics.finalize(epic, "Cap it").id, "Client").id
        lead.stories.add(milestone, "Cap the backoff")
        does("api", "src/retry.py")
        work.fox("shift", "end", "dev")
        assert "its check passed" in work.run("sh", "-ec", morning).stdout.partition("foxroom-review")[2]
        sandbox.merge_on_host("night", squash=True)
        assert "At most 30 s" in work.run("sh", "-ec", next_day.replace("ID", epic)).stdout
        lead.stories.add(milestone, "Add jitter")
        does("ui", "src/jitter.py")
        assert work.git("diff", "--name-only", "main...night", "--", "src") == "src/jitter.py\n"
