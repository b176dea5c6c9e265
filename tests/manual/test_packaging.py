"""Installing: what the wheel holds, that it works alone, and how `make` gets the programs that it needs."""

import shutil
import sys
import zipfile
from importlib.metadata import Distribution

import pytest
from sandboxes import SOURCE

ASSETS = ("hooks", ".foxroom-template")


@pytest.fixture
def unpacked(sandbox):
    """A wheel, built from the source distribution as an installer would, and unpacked."""

    def build(target, source):
        command = f'cd "$0" && exec "$1" -m hatchling build --target {target} --directory "$2"'
        sandbox.outside.run("sh", "-c", command, source, sys.executable, sandbox.root / target)
        (built,) = (sandbox.root / target).iterdir()
        return built

    sandbox.outside.run("tar", "-xzf", build("sdist", SOURCE))
    (source,) = sandbox.root.glob("foxroom-*")
    with zipfile.ZipFile(build("wheel", source)) as wheel:
        wheel.extractall(sandbox.root / "site")
    shutil.rmtree(source)
    return sandbox.root / "site"


def contents(folder):
    return {str(file.relative_to(folder)): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_the_wheel_holds_the_hooks_and_the_template(unpacked):
    for name in ASSETS:
        assert contents(unpacked / "foxroom/assets" / name) == contents(SOURCE / name)
    assert (unpacked / "foxroom/py.typed").exists()
    assert [path.name for path in unpacked.iterdir() if path.suffix != ".dist-info"] == ["foxroom"]


def test_the_console_and_its_export_come_from_the_wheel(work, unpacked):
    static = unpacked / "foxroom/web/console/static"
    assert contents(static) == contents(SOURCE / "foxroom/web/console/static")
    with (static / "styles/theme.css").open("a") as style:
        style.write("/* This copy is the wheel's. */")
    assert "This copy is the wheel's." in work.fox("export", "--html", env={"PYTHONPATH": str(unpacked)}).stdout


def test_the_wheel_has_both_programs_and_mail_works_from_it(work, unpacked):
    (metadata,) = unpacked.glob("*.dist-info")
    programs = {entry.name: entry for entry in Distribution.at(metadata).entry_points.select(group="console_scripts")}
    assert programs.keys() == {"foxroom", "foxroom-mail"}
    mail = programs["foxroom-mail"]
    launcher = f"import {mail.module} as it; assert it.__file__.startswith({str(unpacked)!r}); it.{mail.attr}()"
    work.run("python", "-c", launcher, "--to", "bob", "Stop", "Wrong branch", env={"PYTHONPATH": str(unpacked)})
    [entry] = work.json("inbox", "mail", "--as", "bob")
    assert (entry["subject"], entry["body"]) == ("Stop", "Wrong branch")


def test_init_and_hooks_install_work_from_the_wheel(sandbox, unpacked):
    mark = "# This copy is the wheel's."
    config, hook = (
        unpacked / "foxroom/assets/.foxroom-template/config.yaml",
        unpacked / "foxroom/assets/hooks/post-commit",
    )
    for file in (config, hook):
        file.write_text(f"{file.read_text()}{mark}\n")
    checkout, from_wheel = sandbox.repository(), {"PYTHONPATH": str(unpacked)}

    checkout.fox("init", env=from_wheel)
    checkout.fox("hooks", "install", env=from_wheel)
    assert mark in (checkout.path / ".foxroom/config.yaml").read_text()
    assert mark in (checkout.path / ".git/hooks/post-commit").read_text()

    checkout.fox("create", "dev", env=from_wheel)
    task = checkout.json("task", "add", "dev", "--title", "Ship it", env=from_wheel)["id"]
    checkout.git("commit", "--allow-empty", "--message", f"Ship\n\nCloses-Task: {task}", env=from_wheel)
    assert checkout.task(task).status == "completed"


def test_setup_installs_the_wheels_own_hooks_and_rules(work, unpacked):
    assets = unpacked / "foxroom/assets"
    (assets / ".foxroom-template/agents/rules.md").write_text("These rules are the wheel's.\n")
    for cli, settings, rules in (
        ("claude", ".claude/settings.json", "CLAUDE.md"),
        ("codex", ".codex/hooks.json", "AGENTS.md"),
        ("gemini", ".gemini/settings.json", "GEMINI.md"),
    ):
        shipped = assets / f"hooks/agents/{cli}.json"
        shipped.write_text(shipped.read_text().replace(f"agent-hook {cli}", f"agent-hook {cli} --from-the-wheel"))
        work.fox("setup", cli, env={"PYTHONPATH": str(unpacked)})
        assert f"foxroom agent-hook {cli} --from-the-wheel" in (work.path / settings).read_text()
        assert "These rules are the wheel's." in (work.path / rules).read_text()


@pytest.fixture
def ensure_tmux(sandbox):
    """Runs the script with nothing on PATH but sh and the given stubs. A stub may call `provide` to install tmux."""
    folder = sandbox.root / "bin"
    folder.mkdir()
    (folder / "sh").symlink_to(shutil.which("sh"))
    provide = f'provide() {{ {shutil.which("ln")} -sf sh "$PATH/tmux"; }}'
    script = SOURCE / "scripts/ensure-program"

    def run(*, user, stubs, expect):
        for name, body in {"id": f"echo {user}", **stubs}.items():
            (folder / name).write_text(f"#!/bin/sh\n{provide}\n{body}\n")
            (folder / name).chmod(0o755)
        return sandbox.outside.run("sh", script, "tmux", "other-tmux", env={"PATH": str(folder)}, expect=expect)

    return run


@pytest.mark.parametrize("name", ["tmux", "other-tmux"])
def test_tmux_that_is_there_is_left_alone(ensure_tmux, name):
    done = ensure_tmux(user=0, stubs={name: "", "apt-get": "echo called"}, expect=0)
    assert done.stdout + done.stderr == ""


@pytest.mark.parametrize("manager", ["brew", "apt-get", "dnf", "pacman", "zypper", "apk"])
def test_root_gets_tmux_from_the_package_manager(ensure_tmux, manager):
    done = ensure_tmux(user=0, stubs={manager: 'case "$*" in *tmux) provide; esac'}, expect=0)
    assert f"Installing tmux: {manager}" in done.stdout


def test_a_user_gets_tmux_through_a_sudo_that_needs_no_password(ensure_tmux):
    done = ensure_tmux(user=1000, stubs={"dnf": "provide", "sudo": '[ "$1" = -n ] && shift && exec "$@"'}, expect=0)
    assert "Installing tmux" in done.stdout


@pytest.mark.parametrize(
    ("user", "stubs", "advice"),
    [
        (1000, {"dnf": "provide", "sudo": "exit 1"}, "again: sudo sh -c 'dnf install -y tmux'"),
        (1000, {"dnf": "provide"}, "again, as root: dnf install -y tmux"),
        (0, {"dnf": "exit 1"}, "again: dnf install -y tmux"),
        (0, {}, "tmux is missing. Install it with your system's packages"),
    ],
    ids=["sudo wants a password", "no sudo", "the install fails", "no package manager"],
)
def test_where_tmux_cannot_be_installed_the_user_is_told_what_to_run(ensure_tmux, user, stubs, advice):
    assert advice in ensure_tmux(user=user, stubs=stubs, expect=1).stderr
