"""What the agents are asked about, with no rule but Foxroom's own."""

import pytest
from mock_model import Step
from rig import CLIS


@pytest.mark.parametrize("cli", CLIS)
def test_after_up_it_has_its_skills_talks_and_claims_unasked_and_is_asked_before_it_runs_a_program(rig, cli):
    rig.forget_own_rules()
    task = rig.room.tasks.add("Audit").id
    [agent] = rig.up(cli)
    steps = agent.prompt(
        "get-to-work",
        Step(run="foxroom send dev <<'EOF'\nit's from a here-document\nEOF"),
        Step(run=f"foxroom task claim dev {task}"),
        Step(run="foxroom inbox"),
        Step(run="foxroom agent run x --once -- touch ran", outside_sandbox=True),
    )
    rig.wait_for(lambda: steps[-1].request, "its last step")
    assert "foxroom-reviewer" in f"{steps[0].request.conversation}{steps[0].request.system}"
    assert (rig.work.messages(), rig.work.task(task).owner) == (["it's from a here-document"], cli)
    [request] = rig.wait_for(rig.work.project().approvals.list, "it to ask")
    assert request.member == cli
    assert rig.work.git("status", "--porcelain", "--", ":!.foxroom") == ""


@pytest.mark.parametrize("cli", ["claude", "codex"])
def test_an_approval_and_a_denial_arrive_by_hook(rig, cli):
    [agent] = rig.up(cli)
    approvals = rig.work.project().approvals
    for verdict in ("approve", "deny"):
        _, after = agent.prompt(f"make-{verdict}", Step(run=f"touch {verdict}", outside_sandbox=True), Step())
        [request] = rig.wait_for(lambda: [one for one in approvals.list() if one.answerable], "the request")
        assert f"touch {verdict}" in request.summary
        rig.work.fox(verdict, request.id)
        rig.wait_for(lambda after=after: after.request, "it to go on")
        agent.rests()
    assert [(rig.work.path / name).exists() for name in ("approve", "deny")] == [True, False]
    assert "Your user has denied this" in after.request.news
