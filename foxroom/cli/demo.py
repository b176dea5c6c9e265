"""`foxroom demo`."""

import sys
from contextlib import redirect_stdout

from foxroom.cli.call import Call, command


@command("demo", "demo")
def demo(call: Call) -> None:
    """Watch a tour in a scratch folder.

    Two clones talk through git, race for a task and complete it with a commit. It needs tmux, runs no agent CLI, and
    touches nothing of yours.
    """
    from foxroom.demo import stage, tour

    with redirect_stdout(sys.stderr if call.json else sys.stdout):
        stage.perform(tour.story)
    call.show(
        {"id": "demo", "passed": True},
        lambda _: (
            "\nDone. The scratch folder and its tmux server are gone.\n"
            "Next, in a repository of yours: foxroom up claude codex"
        ),
    )
