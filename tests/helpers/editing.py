"""Editing task files and committing, as people do with no Foxroom."""

import re
import time

from ruamel.yaml import YAML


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


AWKWARD = [
    *("no", "1.10", "null", "~", "a: b", "# x", "x # y", "- item", "1:30", "0o17", "2026-01-01", "=", "<<", "---"),
    *("*star", "&anchor", "!tag", "%YAML", "@at", "[a]", "{a}", "|", "it's", '"quoted"', "back\\slash", " padded "),
    *("tab\there", "two\nlines", "ends\n", "ends\n\n", "\nstarts", "  indented\nless", "a\n \nb", "a\n# heading"),
    *("a\r\nb", "a\n<<<<<<< HEAD\nb", "a\n---\nb", "a\u2028b\x85c\x0cd", "\x1b[31m", "\u202egnp", "\ufeffx", "狐 🦊"),
    "long " * 99,
]


def loaded(content, version=(1, 2)):
    yaml = YAML(typ="safe", pure=True)
    yaml.version = version
    return yaml.load(content)
