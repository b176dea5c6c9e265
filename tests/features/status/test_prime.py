"""What an agent with no memory is told."""

import re
import shlex

import pytest


def test_it_says_who_you_are_what_you_hold_and_what_you_owe(work):
    mine, theirs = (work.room("lead").tasks.add(title) for title in ("Audit the retry path", "Someone else's"))
    work.room("bob").tasks.claim(mine.id)
    asked = work.room("ann").send("Is it safe?\nSecond line", to="bob", reply_expected=True)
    work.room("ann").send("By the way", to="bob")
    work.project("ann").create_room("elsewhere")

    text = work.fox("prime", "--as", "bob").stdout
    assert "you are bob" in text and "Unread for you: 1." in text and "- dev (coordinator lead)" in text
    assert (
        f"- dev {mine.id} in_progress: Audit the retry path" in text and f"{asked.id} reply, ann: Is it safe?" in text
    )
    assert theirs.id not in text and "elsewhere" not in text
    primer = work.json("prime", "--as", "bob")
    assert (primer["id"], primer["rooms"], primer["owed"][0]["id"]) == ("bob", ["dev"], asked.id)
    assert primer["unread"] == 1  # the first marked nothing as read


def test_each_of_a_workers_commands_works(work):
    first, second = (work.room("lead").tasks.add(title).id for title in ("To claim and block", "To complete"))
    work.room("bob").tasks.claim(second)
    asked = work.room("ann").send("Confirm", to="bob", ack_required=True).id
    commands = [line for line in work.project("bob").prime().text.split("\n") if line.startswith("foxroom ")]
    assert len(commands) == 7
    for command in commands:
        line = re.sub(r"[][]", "", command).replace("ROOM", "dev").replace("NAME", "ann")
        id = second if " complete " in line else first if "task " in line else asked
        work.run(*shlex.split(line.replace("ID", id), comments=True), "--as", "bob")


@pytest.mark.parametrize("letter", ["w", "𠮷"])
def test_it_is_under_two_kilobytes_whatever_there_is_to_tell(work, letter):
    name, long = letter * 128, f"\x1b\u202e{letter}" * 60
    work.allow_floods()
    work.room().join(name, role=letter * 30)
    for number in range(25):
        work.project(name).create_room(f"{number:r>64}")
        work.room(name).tasks.claim(work.room("lead").tasks.add(letter * 100).id)
        work.room("ann").send(long, to=name, reply_expected=True)
    text = work.fox("prime", "--as", name).stdout
    assert len(text.encode()) < 2000 and text.replace("\n", "").isprintable()
    assert name in text and "foxroom reserve" in text
    assert re.search(r"Rooms \(\d+ of 26\)", text) and re.search(r"You owe \(\d+ of 25\)", text)


def test_unread_messages_never_crowd_out_a_debt(work):
    work.allow_floods()
    for number in range(25):
        work.room("ann").send(f"Note {number}", to="bob", priority=1)
    asked = work.room("ann").send("Well?", to="bob", reply_expected=True)
    primer = work.project("bob").prime()
    assert ([entry.id for entry in primer.owed], primer.unread) == ([asked.id], 25)


def test_an_agent_with_no_name_is_shown_the_rooms_and_an_impossible_name_is_refused(work):
    text = work.fox("prime", env={"CLAUDECODE": "1"}).stdout
    assert "no name here yet" in text and "- dev" in text
    assert "cannot name a member" in work.fox("prime", "--as", "x" * 3000, expect=2).stderr
