"""`foxroom review`: what a branch adds to the rooms."""

import json
import random
import re

import pytest
from markdown_it import MarkdownIt
from refusals import refused
from sandboxes import Checkout, message

import foxroom
from foxroom.core.markdown import code
from foxroom.features.review.page_report import MARK

COMMENT_LIMIT = 65_536


@pytest.fixture
def branch(work):
    work.git("switch", "--quiet", "--create", "feature")
    return work


def review(checkout, revisions="main..feature"):
    return foxroom.review(checkout.path, revisions)


def page(checkout, revisions="main..feature"):
    return foxroom.review_page(review(checkout, revisions))


def said(found):
    return [entry.body for thread in found.threads for entry in thread.messages]


def on_main(work, change):
    """Commits what `change` does to main, and starts the feature branch anew from there."""
    work.git("switch", "--quiet", "main")
    result = change()
    work.commit_all()
    work.git("switch", "--quiet", "--force-create", "feature")
    return result


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def test_a_page_has_decisions_then_tasks_questions_races_and_folded_threads(sandbox, work, other):
    task = work.room("lead").tasks.add("Cap the backoff")
    work.commit_all()
    work.git("push", "--quiet")
    other.git("pull", "--quiet")
    other.room("bob").tasks.claim(task.id)
    other.commit_all()
    other.git("push", "--quiet")
    work.git("switch", "--quiet", "--create", "feature")
    ann = work.room("ann")
    ann.tasks.claim(task.id)
    asked = ann.send("Is 30 s enough?", to="lead", reply_expected=True, task=task.id)
    decided = work.room("lead").send("[DECISION] Cap it at 30 s", reply_to=asked.id)
    still_open = ann.send("Who tells the users?", to="bob", reply_expected=True)
    work.write("app.py", "cap = 30\n")
    work.commit_all(f"Cap it\n\nTask: {task.id}")
    work.git("fetch", "--quiet")
    head, lost = work.git("rev-parse", "HEAD")[:12], work.room().tasks.show(task.id).history[1]

    assert work.fox("review", "origin/main..HEAD").stdout.split("\n\n") == [
        MARK,
        f"## Foxroom: what `{head}` adds",
        "### Decisions",
        f"- `lead`: `[DECISION]` Cap it at 30 s (`dev {decided.id}`)",
        "### Tasks",
        f"- `{task.id}` Cap the backoff (**in progress**, `bob`, in `dev`)\n"
        "  - `ann` claimed it (superseded)\n"
        f"  - commit {head} Cap it",
        "### Open questions",
        f"- `ann` to `bob`: Who tells the users? (`dev {still_open.id}`)",
        "### Lost races",
        f'- `ann` claimed "Cap the backoff" (`dev {lost.id}`), but it is `in_progress` and bob owns it',
        "<details><summary>Threads (2)</summary>",
        f"- `ann` to `lead` on task `{task.id}`: Is 30 s enough? (`dev {asked.id}`)\n"
        "  - `lead`: `[DECISION]` Cap it at 30 s\n"
        f"- `ann` to `bob`: Who tells the users? (`dev {still_open.id}`)",
        "</details>\n",
    ]
    data = work.json("review")  # against the default branch
    assert data["head"].startswith(head) and data["faults"] == []
    assert [entry["id"] for name in ("decisions", "open_questions", "lost_races") for entry in data[name]] == [
        decided.id,
        still_open.id,
        lost.id,
    ]
    assert data["tasks"][0]["task"]["owner"] == "bob" and data["tasks"][0]["commits"][0]["subject"] == "Cap it"


def test_a_race_that_the_base_loses_to_the_branch_is_shown_once(work, other):
    task = work.room("lead").tasks.add("Cap the backoff")
    work.commit_all()
    work.git("push", "--quiet")
    other.git("pull", "--quiet")
    work.git("switch", "--quiet", "--create", "feature")
    work.room("ann").tasks.claim(task.id)
    work.commit_all()
    other.room("bob").tasks.claim(task.id)
    other.commit_all()
    other.git("push", "--quiet")
    work.git("fetch", "--quiet")
    assert [entry.sender for entry in review(work, "origin/main..feature").lost_races] == ["bob"]

    work.git("merge", "--quiet", "--no-edit", "origin/main")
    work.room("ann").tasks.complete(task.id)
    work.commit_all()
    assert review(work, "HEAD~1..HEAD").lost_races == []


def test_old_news_and_uncommitted_talk_are_left_out(work):
    old = on_main(work, lambda: work.room("ann").send("[DECISION] Old", to="bob", reply_expected=True))
    assert page(work).endswith("No messages and no task changes.")
    work.room("lead").send("New", reply_to=old.id)
    work.commit_all()
    work.room("ann").send("Not committed")
    found = review(work)
    assert (said(found), found.decisions, found.open_questions, found.other) == (["New"], [], [], [])
    assert f"Replies to the earlier `{old.id}` from `ann`" in page(work)


def test_context_that_a_commit_copied_is_left_out_once_the_base_has_it(work):
    side = work.worktree("feature")
    asked = work.room("ann").send("Which cap?")
    work.project().commit()
    side.room("bob").send("30 s", reply_to=asked.id)
    side.project().commit()
    assert said(review(work, "main~1..feature")) == ["Which cap?", "30 s"]
    assert (said(review(work)), review(work).faults) == (["30 s"], [])


def test_a_task_shows_its_changes_notes_and_commits(work):
    task = on_main(work, lambda: work.room("lead").tasks.add("Old title"))
    work.room("lead").tasks.assign(task.id, "ann")
    tasks = work.room("ann").tasks
    tasks.claim(task.id)
    tasks.touch(task.id)
    tasks.edit(task.id, title="New title")
    tasks.block(task.id, "No data")
    tasks.unblock(task.id)
    tasks.comment(task.id, "[DECISION] Fake the data")
    tasks.complete(task.id, notes="changed: the cap\nverified: by test")
    work.commit_all(f"Cap it\n\nTask: {task.id[:5]}")
    decisions, lines = page(work).split("### Tasks\n\n")
    assert '`ann` commented on "New title": `[DECISION]` Fake the data' in decisions
    assert lines.splitlines() == [
        f"- `{task.id}` New title (**completed**, `ann`, in `dev`)",
        "  - Outcome: done with no code to land; nothing checked it; nobody reviewed it",
        "  - `lead` assigned it to `ann`",
        "  - `ann` claimed it",
        "  - `ann` edited it: title: New title",
        "  - `ann` blocked it: No data",
        "  - `ann` unblocked it",
        "  - `ann` commented on it: `[DECISION]` Fake the data",
        "  - `ann` completed it: changed: the cap  ",
        "    ↵ verified: by test",
        f"  - commit {work.git('rev-parse', 'HEAD')[:12]} Cap it",
    ]


def test_hand_edits_and_trailers_count_though_no_command_has_seen_them(work):
    def plan():
        work.write(".foxroom/rooms/dev/tasks/by-hand.yaml", "title: Made by hand\n")
        return work.room("lead").tasks.add("Edited")

    edited = on_main(work, plan)
    on_main(work, lambda: work.write(".foxroom/rooms/dev/tasks/file-only.yaml", "title: Only a file\n"))
    edit(work.task_file(edited.id), "status: pending", "status: done")
    work.write(".foxroom/rooms/dev/tasks/new.yaml", "title: Brand new\n")
    work.write(".foxroom/rooms/dev/tasks/broken.yaml", "title: [\n")
    work.commit_all("Finish\n\nCloses-Task: file-only")
    found = review(work)
    assert {one.task.title: (one.task.status, [entry.type for entry in one.changes]) for one in found.tasks} == {
        "Edited": ("completed", ["task.completed"]),
        "Brand new": ("pending", ["task.added"]),
        "Only a file": ("completed", ["task.completed"]),
    }
    assert re.search("(?s)completed it by hand.*### Unreadable task files.*broken.yaml:", page(work))


def test_a_task_file_that_was_committed_without_its_events_is_shown(work):
    task = on_main(work, lambda: work.room("lead").tasks.add("Cap the backoff"))
    work.room("ann").tasks.claim(task.id)
    work.git("commit", "--quiet", "--all", "--message", "Only tracked files")
    assert "(**in progress**, `ann`, in `dev`)\n  - Only its file has changed." in page(work)


def test_bare_shallow_and_partial_clones(sandbox, work):
    sandbox.publish(work)
    remote = Checkout(sandbox, sandbox.remote)
    remote.git("config", "uploadpack.allowFilter", "true")
    work.git("switch", "--quiet", "--create", "feature")
    for number in range(6):
        work.room("ann").send(f"Step {number}")
        work.commit_all()
    work.git("push", "--quiet", "origin", "feature")
    expected = page(work)
    files = sorted(sandbox.remote.rglob("*"))
    assert remote.fox("review", "main..feature").stdout == expected + "\n"
    assert sorted(sandbox.remote.rglob("*")) == files

    partial = sandbox.clone("partial", "--bare", "--filter=blob:none")
    moved = sandbox.remote.rename(sandbox.root / "away")
    with refused("not_fetched", 1):
        review(partial)
    moved.rename(sandbox.remote)
    assert page(partial) == expected
    assert len(list(partial.path.glob("objects/pack/*.pack"))) <= 3, "a request for each end, not for each file"

    shallow = sandbox.clone("shallow", "--depth=1", "--branch=feature")
    hints = {shallow.json("review", *range, expect=2)["hint"] for range in ([], ["origin/main..HEAD"])}
    shallow.git("fetch", "--quiet", "--depth=1", "origin", "main:main")
    [hint] = hints | {shallow.json("review", "main..HEAD", expect=1)["hint"]}
    shallow.run("sh", "-c", hint.partition("history: ")[2])
    assert page(shallow, "origin/main..HEAD") == expected


@pytest.mark.parametrize("revisions", ["nowhere..HEAD", "main..nowhere", "--output=x..HEAD", "main..HEAD:app.py"])
def test_an_unknown_revision_is_named(work, revisions):
    with refused("unknown_revision", 2):
        review(work, revisions)


def test_a_branch_that_only_the_remote_has_is_suggested(work, other):
    work.git("push", "--quiet", "origin", "main:release")
    with refused("unknown_revision", 2) as caught:
        review(work, "release..HEAD")
    assert caught.value.hint == "Did you mean origin/release?"


def test_unrelated_histories_are_refused(work):
    work.git("checkout", "--quiet", "--orphan", "feature")
    work.commit_all()
    with refused("no_merge_base", 1):
        review(work)


@pytest.mark.parametrize("filler", ["word ", "😀", "\u202e", "a `"])
def test_a_page_fits_a_comment_and_says_what_it_left_out(branch, filler):
    talk = [message(f"m{number}", filler * 2000, clock=number) for number in range(100)]
    branch.add_segment("big", *talk, message("last", "[DECISION] Stop talking", clock=500))
    branch.commit_all()
    found = review(branch)
    text = foxroom.review_page(found)
    assert COMMENT_LIMIT * 0.8 < len(text.encode("utf-16-le")) // 2 < COMMENT_LIMIT
    assert "Stop talking" in text.partition("<details>")[0] and "more characters are left out" in text
    left_out = int(re.search(r"</details>\n\nLeft out to fit a comment: (\d+) of 101 threads\..* --json`$", text)[1])
    assert text.partition("<details>")[2].count("\n- ") + left_out == len(said(found)) == 101


@pytest.mark.parametrize("length", [1, 1400])
def test_one_long_thread_keeps_its_start_and_end_and_leaves_room(branch, length):
    replies = [message(f"r{n}", f"Reply {n} " + "😀" * length, clock=n + 2, thread="root") for n in range(60)]
    branch.add_segment("big", message("root", "Start"), *replies, message("next", "Another", clock=100))
    branch.commit_all()
    text = page(branch)
    left_out = re.search(r"(?s)Start.*\((\d+) more are left out\).*Reply 59 .*Another", text)
    assert text.count("Reply ") + int(left_out[1]) == 60


def twin(event, **changes):
    """A line that sorts before the event's own, and so would win."""
    return json.dumps({"a": None, **event.fields, **changes}) + "\n"


FAULTS = {
    "altered": (lambda work, file, sent: edit(file, "Ship it", "Drop it"), "is altered or deleted"),
    "line deleted": (lambda work, file, sent: file.write_text(""), "is altered or deleted"),
    "file deleted": (lambda work, file, sent: file.unlink(), "is altered or deleted"),
    "not JSON": (lambda work, file, sent: file.write_text(file.read_text() + "{oops\n"), ":2: it is not valid JSON"),
    "no clock": (lambda work, file, sent: work.add_segment("x", message("m1", "Hi", clock="soon")), '"clock"'),
    "link": (lambda work, file, sent: file.with_name("x.jsonl").symlink_to(file.name), "it is a link"),
    "replaced": (
        lambda work, file, sent: work.add_segment("x", message(sent.id, "Drop it")),
        "given again with other content",
    ),
    "replaced under an escaped key": (
        lambda work, file, sent: file.with_name("x.jsonl").write_text(
            twin(sent, body="Drop it").replace('"id"', '"\\u0069d"')
        ),
        "given again with other content",
    ),
    "blanked with no redaction": (
        lambda work, file, sent: file.with_name("x.jsonl").write_text(
            json.dumps({**sent.fields, "body": "[redacted]"}) + "\n"
        ),
        "given again with other content",
    ),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_the_check_finds(work, fault):
    sent = on_main(work, lambda: work.room("ann").send("Ship it"))
    damage, words = FAULTS[fault]
    damage(work, next(file for file in work.segments() if "Ship it" in file.read_text()), sent)
    work.commit_all()
    found = review(work)
    assert words in found.faults[0]
    assert "### Damage to timelines" in foxroom.review_page(found)
    with refused("timeline_altered", 1):
        foxroom.check_review(found)


def test_the_check_has_an_exit_code(branch):
    assert branch.fox("review", "main..HEAD", "--check").stdout == "The timelines only gain valid lines.\n"
    branch.segments()[0].unlink()
    branch.commit_all()
    assert "altered or deleted" in branch.fox("review", "main..HEAD", "--check", expect=1).stderr
    assert "altered or deleted" in branch.fox("review", "main..HEAD").stdout


def test_the_check_passes_joined_segments_redactions_and_a_base_that_has_moved_on(work):
    side = work.worktree("feature")
    leak = work.room("ann").send("the password is swordfish")
    work.commit_all()
    for text in ("One", "Two"):
        side.room("bob").send(text)
        side.write("app.py", text)
        side.git("add", "app.py")  # seals the segment
    side.room("ann").redact(leak.id)
    side.project().commit()  # with a blanked copy of the message
    work.room("lead").send("Meanwhile")
    work.commit_all()
    found = review(work)
    assert (found.faults, said(found)) == ([], ["One", "Two"])
    side.commit_all()
    side.git("merge", "--quiet", "--no-edit", "main")
    assert (review(work).faults, said(review(work))) == ([], ["One", "Two"])


def test_the_check_passes_what_two_machines_both_derived(work, other):
    edited, closed = (work.room("lead").tasks.add(title) for title in ("Edited", "Closed"))
    work.commit_all()
    edit(work.task_file(edited.id), "title: Edited", "title: Renamed")
    work.commit_all(f"Close\n\nCloses-Task: {closed.id}")
    work.git("push", "--quiet")
    other.git("pull", "--quiet")
    other.git("switch", "--quiet", "--create", "feature")
    other.room("bob").tasks.comment(edited.id, "Seen")  # its events come before the twins on one side only
    for clone in (work, other):
        clone.room("ann").send("Writing what was derived")
        clone.project().commit(everything=True)
    other.git("push", "--quiet", "origin", "feature")
    work.git("fetch", "--quiet")
    for revisions in ("main..origin/feature", "origin/feature..main"):
        found = review(work, revisions)
        assert found.faults == []
        assert {entry.type for one in found.tasks for entry in one.changes} <= {"task.commented"}


AWKWARD = [
    *"`*_~|\\<>[]()!#@&$%^:;=+-{}'\"/.",
    *["``", "```", "~~~", " ", "    ", "\t", "\n", "\n\n", "\r", "\r\n", "\u2028", "\x85", "\x00", "\u202e", "\xa0"],
    *["<img src=x>", "</details>", "<!--", "-->", "<script>", "&lt;", "&#64;all", "<https://a.example>"],
    *["![i](https://a.example/i)", "[l](x)", "[r]: x", "[^1]", "https://a.example", "www.a.example", "a@b.example"],
    *["\n# h", "\n===", "\n---", "\n> q", "\n1. n", "- [ ] t", "\n| a |\n|---|", "**b**", "$`x`$", ":tada:"],
    *["@all", "@org/team", "#12", "!34", "GH-56", "0123abcd4567", "\n/merge", "\n/assign @me", "word", "é"],
]
OUR_BLOCKS = {"heading", "paragraph", "bullet_list", "list_item", "inline", "html_block"}
OUR_HTML = rf"{MARK}|</details>|<details><summary>[\w ]+ \(\d+\)</summary>"
OUR_HEADINGS = (
    r"Foxroom: what `\w+` adds|Damage to timelines|Decisions|Plans|Tasks|Open questions|Lost races|Unreadable.*"
)


@pytest.mark.parametrize("seed", range(6))
def test_users_text_stays_text(branch, seed):
    dice = random.Random(seed)

    def text():
        return "x" * dice.randrange(2) + "".join(dice.choices(AWKWARD, k=dice.randint(1, 6)))

    def event(type, **fields):
        names = ("at", "sender", "to", "body", "title", "notes", "reason", "description", "topic", "member", "commit")
        id = f"e{len(events)}"
        events.append({name: text() for name in names} | {"type": type, "id": id, "clock": len(events), **fields})
        return id

    events = []
    for _ in range(12):
        task = event("task.added")
        event("message", thread=event("message", body=f"{text()} [DECISION]", reply_expected=True, task=task))
        for type in ("task.claimed", "task.claimed", f"task.{text()}"):
            event(type, task=task)
        event("task.edited", task=task, changed=["owner", "title", text()], owner=text())
        epic = event("epic.started", goal=text(), scopes=[text()])
        story = event("story.added", epic=epic, owner=text())
        event("story.moved", story=story, changed=["status"], status=text())
        event("log.appended", epic=epic, subject=text(), next=[text()])
        event(f"epic.{dice.choice(['asked', 'edited', text()])}", epic=epic, changed=["scopes"], scopes=[text()])
        event(dice.choice(["member.joined", "room.patched", text()]))
    branch.add_segment("awkward", *events)
    name = "".join(character for character in text() if character.isprintable() and character != "/")
    branch.write(f".foxroom/rooms/dev/timeline/x{name}.jsonl", "oops\n")
    branch.write(f".foxroom/rooms/dev/tasks/x{name}.yaml", f"title: x\nstatus: {json.dumps(text())}\n")
    branch.commit_all(f"x{text()}\n\nTask: closed".replace("\x00", ""))
    branch.write(".foxroom/rooms/dev/tasks/closed.yaml", "title: Closed\n")
    branch.commit_all()
    found = review(branch)
    assert all(found), "every section has something"
    source = foxroom.review_page(found)
    assert not re.search(r"(?m)^\s*/", source), "GitLab would run it as a quick action"

    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(source)
    for before, token in zip([None, *tokens], tokens, strict=False):
        assert re.sub("_(open|close)$", "", token.type) in OUR_BLOCKS and token.level <= 5
        if token.type == "html_block":
            assert re.fullmatch(OUR_HTML, token.content.strip())
        elif before.type == "heading_open":
            assert re.fullmatch(OUR_HEADINGS, token.content)
        assert all(line.lstrip().startswith("↵ ") for line in token.content.split("\n")[1:] if token.children)
        for child in token.children or ():
            assert child.type in ("text", "code_inline", "strong_open", "strong_close", "hardbreak"), token.content
            if child.type == "text":
                plain = re.sub(r"^commit \w{12}", "", child.content)  # that link is meant
                assert not re.search(r"[@#<>&$%~\[\]/\\`*_{|]|!\d|:\w|\w\.\w|GH-\d|[0-9a-f]{7}", plain), token.content


@pytest.mark.parametrize(
    "text", ["`" * 200 + " <b>", " ".join("`" * length for length in range(1, 120))], ids=["one run", "every run"]
)
def test_no_fence_is_longer_than_github_recognises(text):
    spans = [child for child in MarkdownIt().parseInline(code(text))[0].children if child.content.strip()]
    assert all(span.type == "code_inline" and len(span.markup) <= 80 for span in spans)
    assert "".join(span.content for span in spans).replace(" ", "") == text.replace(" ", "")


def test_a_branch_alone_is_compared_with_the_default_branch(work, branch):
    work.room("ann").send("On the branch:\n- one\n- two")
    work.commit_all()
    from_the_branch = page(work, "main")
    work.git("switch", "--quiet", "main")
    assert page(work, "feature") == page(work, "main..feature") == from_the_branch
    assert "On the branch:  \n    ↵ - one  \n    ↵ - two" in from_the_branch
