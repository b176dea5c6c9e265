"""Agents that commit and finish work in worktrees of their own, and a check that counts its runs."""

FAILS_IF_BROKEN = "! grep -l broken *.txt"


def commit(checkout, files, message="Work", *options):
    for name, text in files.items():
        checkout.write(name, text)
    checkout.git("add", "--", *files)
    checkout.git("commit", "--quiet", "--message", message, *options, "--", *files)
    return tip(checkout)


def tip(checkout, ref="HEAD"):
    return checkout.git("rev-parse", ref).strip()


def start(work, who, *, on="HEAD", **details):
    """Add a task, and claim it in a new worktree on the branch `who`. Returns the task's id and the worktree."""
    id = work.room("lead").tasks.add(f"Work of {who}", **details).id
    tree = work.worktree(who, on)
    tree.room(who).tasks.claim(id)
    return id, tree


def finish(work, who, files=None, **how):
    id, tree = start(work, who, **how)
    commit(tree, files or {f"{who}.txt": "fine\n"})
    tree.room(who).tasks.complete(id)
    return id, tree


def land(work, *ids, **how):
    return {one.task: one.outcome for one in work.room().tasks.land(ids, **how)}


def with_check(work, script=FAILS_IF_BROKEN):
    """Returns a function that counts the check's runs."""
    runs = work.sandbox.root / f"runs-in-{work.path.name}"
    runs.touch()
    work.git("config", "foxroom.check", f"echo run >>{runs}; {script}")
    return lambda: len(runs.read_text().split())


def files_on(checkout, branch="main"):
    return [name for name in checkout.git("ls-tree", "--name-only", branch).split() if name.endswith(".txt")]


def ready(checkout):
    return [task.id for task in checkout.room().tasks.list(ready=True)]


def reason_for_return(work, id):
    last = [entry for entry in work.room().tasks.show(id).history if entry.type.endswith(".returned")][-1]
    return f"{last.fields['reason']}\n{last.fields.get('notes')}"
