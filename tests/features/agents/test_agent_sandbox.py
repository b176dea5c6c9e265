"""An agent whose commands can neither write to the git folder nor reach tmux, and whose hooks run outside."""

import json

from confinement import with_git_read_only
from hook_runner import Agent
from panes import recorder

_WITHOUT_SOCKETS = """\
import sys
def refuse(event, _):
    if event.startswith("socket."):
        raise PermissionError(1, "Operation not permitted")
sys.addaudithook(refuse)
"""


def confined(agent, *arguments, env=None, **how):
    sandbox = agent.checkout.sandbox
    sandbox.outside.write("confined/sitecustomize.py", _WITHOUT_SOCKETS)
    sandbox.outside.write("confined/tmux", "#!/bin/sh\necho 'Operation not permitted' >&2; exit 1\n").chmod(0o755)
    folder = sandbox.root / "confined"
    walls = {"PYTHONPATH": str(folder), "PATH": f"{folder}:{sandbox.environment['PATH']}"}
    return with_git_read_only(agent.checkout, "foxroom", *arguments, env=agent.marks | walls | (env or {}), **how)


def test_an_agent_in_a_bound_pane_is_known_there_and_can_read_send_and_claim(sandbox, work):
    side, pane = work.worktree("side"), recorder(sandbox)
    work.room().join("bob", pane=pane.id)
    task = work.room("lead").tasks.add("Audit")
    asked = work.room("ann").send("Is it safe?", to="bob", reply_expected=True)
    here = {"TMUX": sandbox.tmux("display", "-p", "#{socket_path},#{pid},0"), "TMUX_PANE": pane.id}
    bob = Agent(side, "codex", None)

    primer = confined(bob, "prime", env=here)
    assert "you are bob" in primer.stdout and asked.id in primer.stdout and primer.stderr == ""
    assert "Is it safe?" in confined(bob, "read", "dev", env=here).stdout
    assert "provisional" in confined(bob, "send", "dev", "It is", "--reply-to", asked.id, env=here).stderr
    assert "provisional" in confined(bob, "task", "claim", "dev", task.id, env=here).stderr
    assert json.loads(confined(bob, "prime", "--json", env=here).stdout)["owed"] == []
    assert (work.task(task.id).owner, work.messages()[-1]) == ("bob", "It is")


def test_an_agent_that_joins_from_its_sandbox_is_found_by_its_hooks(work):
    work.project().setup("codex")
    side = work.worktree("side")
    cy = Agent(side, "codex", None)
    cy.hears()
    warnings = confined(cy, "join", "dev", "cy").stderr
    assert "provisional" in warnings and "add --as cy" in warnings
    work.room("ann").send("Welcome", to="cy")
    assert "Welcome" in cy.hears()
    assert json.loads(confined(cy, "whoami", "--json").stdout)["id"] == "cy"


def test_a_lost_record_of_deliveries_stops_no_command(sandbox, work):
    work.room().join("bob", pane=recorder(sandbox).id)
    for record in work.state_folder.glob("local/outbox=*"):
        record.unlink()
    bob = Agent(work, "codex")
    assert "bob" in confined(bob, "status", "dev", "--as", "bob").stdout
    confined(bob, "join", "dev", "bob")


def test_setup_says_that_it_cannot_work_there_and_changes_nothing(work):
    assert "outside the sandbox" in confined(Agent(work, "codex"), "setup", "claude", expect=1).stderr
    assert work.git("status", "--porcelain") == ""
