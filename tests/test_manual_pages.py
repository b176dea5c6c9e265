"""These pages run as they are printed."""

import re

import pytest
from support import SOURCE


@pytest.mark.parametrize("name", ["mail", "finding", "reservations", "plans", "task-graph"])
def test_the_commands_run_in_order(sandbox, name):
    checkout = sandbox.repository()
    checkout.project().init()
    commands = re.findall(r"(?ms)^```sh\n(.*?)^```$", (SOURCE / f"docs/{name}.md").read_text())
    assert "error" not in checkout.run("sh", "-ec", "\n".join(commands)).stderr
