"""Real installs, outside the checkout. Only the installers get the real environment, since they need the index."""

import os
import subprocess
import sys
from pathlib import Path

from sandboxes import SOURCE

REAL_ENVIRONMENT = dict(os.environ)  # a sandbox replaces it
TOOLS = Path(sys.executable).parent


def call(*command, cwd=None, **variables):
    environment = REAL_ENVIRONMENT | {name: str(value) for name, value in variables.items()}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()


def build(folder):
    """The wheel is built from the sdist, and the git repository holds it too, so both have uncommitted changes."""
    hatchling = [sys.executable, "-m", "hatchling", "build", "--directory", folder]
    call(*hatchling, "--target", "sdist", cwd=SOURCE)
    (sdist,) = folder.glob("*.tar.gz")
    call("tar", "-xzf", sdist, cwd=folder)
    tree = folder / sdist.name.removesuffix(".tar.gz")
    call(*hatchling, "--target", "wheel", cwd=tree)
    git = ["git", "-c", "user.name=Ada", "-c", "user.email=ada@example.com"]
    for words in (["init"], ["add", "--all"], ["commit", "--message", "Release"], ["tag", "v0"]):
        call(*git, *words, cwd=tree, GIT_CONFIG_GLOBAL=os.devnull)
    url = f"git+file://localhost{tree}"  # an older pip takes none without a host
    return {"wheel": next(folder.glob("*.whl")).as_uri(), "sdist": sdist.as_uri(), "git": url}


def install(sandbox, installer, version, requirement, *options):
    """Puts it on the sandbox's PATH, in place of the checkout's. Returns the command that uninstalls it."""
    python, home = call("sh", SOURCE / "scripts/find-python", version), sandbox.root / "an install"
    if installer == "pip":
        call(python, "-m", "venv", home)
        pip, variables = [home / "bin/python", "-m", "pip"], {}
        call(*pip, "install", requirement, cwd=sandbox.root)
        removal = [*pip, "uninstall", "--yes", "foxroom"]
    else:
        variables = {"UV_TOOL_DIR": home / "tools", "UV_TOOL_BIN_DIR": home / "bin"}
        call(TOOLS / "uv", "tool", "install", "--python", python, *options, requirement, cwd=sandbox.root, **variables)
        removal = [TOOLS / "uv", "tool", "uninstall", "foxroom"]
    usual = sandbox.path_with("git", "tmux", "sh", "env", "cat", "ps", "dirname", "realpath")["PATH"]
    sandbox.environment["PATH"] = f"{home / 'bin'}{os.pathsep}{usual}"
    return lambda: call(*removal, **variables)
