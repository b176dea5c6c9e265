import os
import subprocess

import pytest

pytest.register_assert_rewrite("rig")

from rig import Rig  # noqa: E402
from sandboxes import SOURCE  # noqa: E402

_ENVIRONMENT = dict(os.environ)  # a sandbox replaces it


@pytest.fixture(scope="session")
def agent_tools():
    """The folders to put first on PATH, for the pinned agent CLIs and zellij."""
    finder = ["sh", SOURCE / "scripts/find-agents"]
    found = subprocess.run(finder, env=_ENVIRONMENT, capture_output=True, text=True, check=False)
    if found.returncode:
        pytest.fail(found.stderr, pytrace=False)
    return found.stdout.splitlines()


@pytest.fixture
def rig(agent_tools, sandbox):
    made = Rig(sandbox, agent_tools)
    yield made
    made.close()
