"""Editing task files and committing, as people do with no Foxroom."""

import re
import time


def edit(checkout, task, **values):
    """Types over these values in place, and leaves their tags."""
    file = checkout.task_file(task)
    text = file.read_text()
    for name, value in values.items():
        text, count = re.subn(rf"(?m)^{name}: .*?(?= +# |$)", f"{name}: {value}", text)
        assert count == 1, text
    file.write_text(text)


def commit(checkout, text="Edit", *, by="carol", seconds_from_now=0):
    checkout.git("add", "--all")
    when = f"--date=@{int(time.time()) + seconds_from_now} +0000"
    checkout.git("commit", "--quiet", "--allow-empty", f"--author={by} <{by}@example.com>", when, "--message", text)


def commit_and_push(checkout, text="Edit", **how):
    commit(checkout, text, **how)
    checkout.git("push", "--quiet", "origin", "HEAD")


def state(checkout, task):
    tasks = checkout.room().tasks
    (found,) = (found for found in tasks.list(statuses=tasks.STATUSES) if found.id == task)
    return found.title, found.status, found.assignee, found.owner


def entries(checkout):
    return list(checkout.room().subscribe(limit=None, follow=False))


def by_hand(checkout):
    return [entry for entry in entries(checkout) if entry.fields.get("by_hand")]


def lose_index(checkout):
    (checkout.state_folder / "index.sqlite").unlink()


def exchange(*clones):
    """Everyone commits what they have, and gets everyone else's."""
    for clone in clones:
        clone.project().commit()
        clone.git("pull", "--quiet")
        clone.git("push", "--quiet")
    for clone in clones[:-1]:
        clone.git("pull", "--quiet")
