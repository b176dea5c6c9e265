"""A task's YAML file: a view that reads well and respects what the user wrote in it."""

import random

import pytest
from editing import AWKWARD, loaded

from foxroom.core.document import Document


def test_each_field_names_the_event_that_set_it(work, task):
    work.room("ann").tasks.claim(task)
    claim = work.room().tasks.show(task).history[-1].id
    assert work.task_file(task).read_text() == (
        f"title: Audit # {task}\n\n"
        f"status: in_progress # {claim}\n\n"
        f"assignee: null # {task}\n\n"
        f"owner: ann # {claim}\n\n"
        f'description: "" # {task}\n'
    )


def test_two_spaces_before_a_tag_are_no_edit_and_stay_on_unchanged_lines(work, task, monkeypatch):
    file = work.task_file(task)
    file.write_text(file.read_text().replace(" # ", "  # "))
    parse, parsed = Document.parse, []
    monkeypatch.setattr(Document, "parse", lambda content, *most: parsed.append(content) or parse(content, *most))
    work.room("ann").tasks.claim(task)
    creation, claim = work.room().tasks.show(task).history
    assert file.read_text().startswith(f"title: Audit  # {creation.id}\n\nstatus: in_progress # {claim.id}\n")
    assert not any(b"Audit" in content for content in parsed)


def test_heartbeats_and_comments_leave_the_file_alone(work, task):
    work.room("ann").tasks.claim(task)
    work.commit_all()
    work.room("ann").tasks.touch(task, notes="Halfway")
    work.room("bob").tasks.comment(task, "Good luck")
    assert work.tracked_changes() == []


def test_awkward_titles_and_descriptions_stay_text(work, task):
    for text in AWKWARD:
        work.room("lead").tasks.edit(task, title=text, description=text)
        content = work.task_file(task).read_bytes()
        expected = {"title": text, "status": "pending", "assignee": None, "owner": None, "description": text}
        assert loaded(content) == loaded(content, (1, 1)) == expected
    assert work.warnings == []


def test_any_text_reads_back_and_can_be_replaced_without_a_trace():
    chance = random.Random(1)
    pieces = [*"ab \n\n\t#:-'\"|>\\", "\r", "\xa0", "\x85", "é", "...", "\n  "]
    plain = Document().with_value("first", "x", "t1").with_value("last", "z", "t2")
    for _ in range(250):
        text = "".join(chance.choices(pieces, k=chance.randint(1, 7)))
        content = plain.with_value("first", text, "t3").with_value("last", text, "t4").to_bytes()
        document = Document.parse(content)
        assert [(field.value, field.comment) for field in document.fields] == [(text, "t3"), (text, "t4")], content
        assert document.with_value("first", "x", "t1").with_value("last", "z", "t2").to_bytes() == plain.to_bytes()


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_users_comments_keys_and_order_survive(work, task, newline):
    def content(status, owner, tag):
        return (
            "---\n# Ask Ada first.\n"
            f"status: {status} # {tag} as of Monday\n"
            "reviewers:\n- urgent   # very\n# - later\n- 'retry'\n\n"
            f"title: 'Audit'  # {task}\n"
            "estimate: {days: 1.10}\n"
            "notes: |\n  Keep\n\n  this.\n"
            f"# Who has it:\nowner: {owner} # {tag}\n"
            f"assignee:  # {task}\ndescription: ''  # {task}\n"
            "# The end.\n"
        ).replace("\n", newline)

    work.task_file(task).write_bytes(content("pending", "", task).encode())
    work.room("ann").tasks.claim(task)
    claim = work.room().tasks.show(task).history[-1].id
    assert work.task_file(task).read_bytes().decode() == content("in_progress", "ann", claim)


def test_an_indented_comment_does_not_become_part_of_a_new_description(work, task):
    file = work.task_file(task)
    file.write_text(file.read_text() + "  # Ask Ada first.\n")
    work.room("lead").tasks.edit(task, description="Two\nlines")
    assert loaded(file.read_text())["description"] == "Two\nlines"
    assert "# Ask Ada first.\n" in file.read_text()


def test_replacing_a_value_that_the_user_refers_to_leaves_valid_yaml(work, task):
    file = work.task_file(task)
    file.write_text(file.read_text().replace("title: Audit", "title: &name Audit") + "also: [*name]\n")
    work.room("lead").tasks.edit(task, title="Review")
    assert loaded(file.read_text())["also"] == ["Audit"]
    assert (work.task(task).title, f"{task}.yaml" in work.warnings[0]) == ("Review", True)


@pytest.mark.parametrize(
    ("content", "line"),
    [
        (b"title: Audit\nstatus: [oops\n", 2),
        (b"title: Audit\n<<<<<<< HEAD\nowner: ann\n=======\nowner: bob\n>>>>>>> side\n", 2),
        (b"title: Audit\nstatus: pending\nstatus: blocked\n", 3),
        (b"title: caf\xe9\n", 1),
        (b"- a list\n", 1),
    ],
    ids=["syntax", "conflict markers", "a key twice", "not UTF-8", "not a mapping"],
)
def test_a_broken_file_is_named_and_not_overwritten(work, task, content, line):
    second = work.room("lead").tasks.add("Review").id
    work.task_file(task).write_bytes(content)
    assert work.room("ann").tasks.claim(task).owner == "ann"
    assert work.warnings[0].startswith(f".foxroom/rooms/dev/tasks/{task}.yaml:{line}: ")
    assert [listed.id for listed in work.room().tasks.list()] == [task, second]
    assert work.task_file(task).read_bytes() == content


def test_a_discarded_file_loses_nothing_and_catches_up(work, task):
    work.room("ann").tasks.claim(task)
    work.git("restore", ".")
    assert work.task(task).owner == "ann"
    assert work.tracked_changes() == []
    work.room("ann").tasks.block(task, "Waiting")
    fields = loaded(work.task_file(task).read_text())
    assert (fields["status"], fields["owner"]) == ("blocked", "ann")


def test_with_on_commit_only_foxroom_commit_changes_a_tracked_file(work, task):
    work.write(".foxroom/config.yaml", "format: 1\ntask_files: on-commit\n")
    work.commit_all()
    new = work.room("lead").tasks.add("Review").id
    for id in (task, new):
        work.room("ann").tasks.claim(id)
    assert work.tracked_changes() == []

    work.project().commit()
    assert [loaded(work.task_file(id).read_text())["owner"] for id in (task, new)] == ["ann", "ann"]
    assert work.git("status", "--porcelain") == ""
