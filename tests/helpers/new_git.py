"""A pytest plugin: tests marked `reftable` get a git that is new enough, or are left out, and the run says so."""

import functools
import os
import subprocess
from pathlib import Path

import pytest

_FINDER = Path(__file__).resolve().parents[2] / "scripts/find-new-git"
_ENVIRONMENT = dict(os.environ)  # a sandbox replaces it


@functools.cache
def _search():
    return subprocess.run(["sh", _FINDER], env=_ENVIRONMENT, capture_output=True, text=True, check=False)


def pytest_configure(config):
    config.addinivalue_line("markers", "reftable: needs git 2.45 or later")
    if os.environ.get("FOXROOM_TEST_EVERYTHING") and _search().returncode:
        raise pytest.UsageError(_search().stderr)


def pytest_collection_modifyitems(config, items):
    if _search().returncode:
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("reftable")])
        items[:] = [item for item in items if not item.get_closest_marker("reftable")]


def pytest_terminal_summary(terminalreporter):
    if _search().returncode:
        terminalreporter.write_line(f"The reftable cases were left out. {_search().stderr.strip()}", yellow=True)


@pytest.fixture
def new_git(sandbox):
    """Puts that git first on the sandbox's PATH."""
    path = os.pathsep.join([_search().stdout.strip(), sandbox.environment["PATH"]])
    sandbox.environment["PATH"] = os.environ["PATH"] = path
