"""A night on a real library's source and its real tests, with nobody there."""

import os
import shlex
import subprocess
import sys
import tarfile

import scripted_agent
from sandboxes import Checkout, wait_for
from shifts import entries, epic_with_a_milestone, story
from stand_in_agent import logged
from stand_in_teams import confined

LIBRARY, TEAM = "inflection==0.5.1", ("one", "two", "three")
CHECK = f"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 {sys.executable} -B -m pytest -qx -p no:cacheprovider"
_ENVIRONMENT = dict(os.environ)  # it says where the package index is, and a sandbox replaces it
_CORE = "inflection/__init__.py"


def library(sandbox):
    download = [sys.executable, "-m", "pip", "download", "-q", "--no-deps", "--no-binary=:all:", LIBRARY]
    subprocess.run(download, cwd=sandbox.root, env=_ENVIRONMENT, check=True)
    [archive] = sandbox.root.glob("*.tar.gz")
    with tarfile.open(archive) as source:
        source.extractall(sandbox.root, filter="data")
    work = Checkout(sandbox, archive.with_name(archive.name.removesuffix(".tar.gz")))
    work.git("init", "--quiet")
    work.project("lead").init()
    work.project("lead").create_room("dev")
    work.commit_all("Start")
    return work


def alongside(mine, theirs):
    """A script's start that waits for another's, so that neither has the other's code."""
    return f"touch ~/began-{mine}; until [ -e ~/began-{theirs} ]; do sleep 0.05; done; "


def new_module(name, needs):
    """It fails at once where the code that it needs is missing."""
    lines = [
        *(f"from inflection import {one}" for one in needs),
        "import inflection",
        "WORD = inflection.pluralize('ox')",
    ]
    script = [f"test -e inflection/{one}.py" for one in needs]
    script += [f"printf '%s\\n' {' '.join(map(shlex.quote, lines))} >inflection/{name}.py"]
    test = f"from inflection.{name} import WORD\\ndef test_it(): assert WORD == 'oxen'\\n"
    return "\n".join([*script, f'printf "{test}" >test_{name}.py'])


def plan(work, milestone):
    """Five layers of four. Returns the ids of the work by name."""
    settle = f"git merge night || git checkout --theirs {_CORE}"
    alias = f"git merge night; echo 'tableize = table_name' >>{_CORE}"
    troubles = {
        "m00": (alongside(0, 1) + f"sed -i s/0.5.1/0.5.2/ {_CORE}", settle),
        "m01": (alongside(1, 0) + f"sed -i s/0.5.1/0.6.0/ {_CORE}", settle),
        "m02": (alongside(2, 3) + f"sed -i s/tableize/table_name/g {_CORE} test_inflection.py", alias),
        "m03": (alongside(3, 2) + "echo 'from inflection import tableize' >test_old_name.py", alias),
        "m11": (f"sed -i s/children/childs/ {_CORE}", f"sed -i s/childs/children/ {_CORE}"),
        "m22": ("if mkdir ~/killed; then echo 'HALF = 1' >inflection/half.py; kill -9 $PPID $$; fi", None),
    }
    ids, layer = {}, []
    for depth in range(5):
        names = [f"m{depth}{place}" for place in range(4)]
        for place, name in enumerate(names):
            needs = [layer[place], layer[place - 1]] if layer else []
            task = work.room("lead").tasks.add(
                f"Add {name}", milestone=milestone, depends_on=[ids[one] for one in needs]
            )
            trouble, mend = troubles.get(name, ("", None))
            work.sandbox.outside.write(f"recipes/{task.id}", f"{trouble}\n{new_module(name, needs)}")
            if mend:
                work.sandbox.outside.write(f"recipes/{task.id}.mend", mend)
            ids[name] = task.id
        layer = names
    return ids


def test_twenty_tasks_land_through_a_conflict_a_failure_a_clash_and_a_kill(sandbox):
    work = library(sandbox)
    epic, milestone = epic_with_a_milestone(work)
    ids = plan(work, milestone)
    work.room("lead").patch(review_required=True)
    work.commit_all("Plan")
    main = work.git("rev-parse", "main")
    with confined(sandbox, "sed", "mkdir"):
        scripted_agent.install(sandbox)
        landing = ("--worktrees", "--land", "--base", "night", "--check", CHECK)
        work.fox("up", *(f"{name}=claude" for name in TEAM), *landing, "--epic", epic, "--lead", "one", "--until", "8h")
        try:
            for count in range(1, 21):
                wait_for(lambda count=count: len(entries(work, "task.landed")) >= count, f"{count} tasks to land")
            wait_for(lambda: entries(work, "shift.ended"), "the shift to end")
        finally:
            print(work.fox("read", "dev", "--all").stdout, work.fox("status", "dev").stdout)  # shown if it fails

    assert [failure for name in TEAM for failure in logged(sandbox, name, "failed")] == []
    told, tasks = story(work), {name: work.task(id) for name, id in ids.items()}
    assert (told.why, len(told.finished), len(told.losses)) == ("done", 20, 1)
    assert all(task.checked and task.reviewer not in (None, task.owner) for task in tasks.values())
    returns = [
        sum(tasks[name].returns for name in names) for names in (("m00", "m01"), ("m02", "m03"), ("m11",), tasks)
    ]
    assert returns == [1, 1, 1, 3]
    assert (work.git("rev-parse", "main"), work.git("show", "night:inflection/half.py")) == (main, "HALF = 1\n")
    judge = work.worktree("judge")
    for commit in work.git("log", "-g", "--format=%H", "night").split():
        judge.git("checkout", "--quiet", "--detach", commit)
        judge.run("sh", "-c", CHECK)
