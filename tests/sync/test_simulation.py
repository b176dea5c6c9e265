"""A short run of the simulation. `make bench ARGS=simulation` makes long ones."""

from sandboxes import scratch_sandbox
from simulation import simulate


def test_five_clones_that_work_at_random_end_with_the_same_room(sandbox):
    simulation, faults = simulate(sandbox, seed=1, steps=200)
    assert faults == [], "\n".join(simulation.story)
    steps = ("chat", "add_task", "commit", "rebase", "squash", "sync", "hand_edit", "look_around", "redact")
    assert [step for step in steps if not simulation.done[step]] == []


def test_a_seed_gives_the_same_commits_again():
    def refs():
        with scratch_sandbox() as sandbox:
            simulate(sandbox, seed=2, steps=40)
            return sandbox.outside.git("ls-remote", sandbox.remote)

    assert refs() == refs() != ""
