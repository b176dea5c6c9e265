"""Whom a message is for, what it is labelled with, and how to find it again."""

import pytest
from conversing import PERSON, bodies, inbox
from editing import exchange
from refusals import refused
from sandboxes import message

from foxroom.api.filters import Filter
from foxroom.features.messages.read_marks import unread_spans


def found(work, limit=50, **only):
    return [entry.body for entry in work.room("lead").read(limit=limit, only=Filter(**only))]


def test_a_name_after_an_at_sign_addresses_unless_it_is_code_or_part_of_something_else(work):
    work.room().join("actor:coder:luna")
    work.room("lead").patch(rate_limit=0)
    cases = {
        "@bob": ("bob",),
        "Ask @BOB.": ("bob",),
        "(@bob, @lead): @bob's turn": ("bob", "lead"),
        "**@bob** and _@lead_": ("bob", "lead"),
        "请@bob看看": ("bob",),
        "@actor:coder:luna: go": ("actor:coder:luna",),
        "@coordinator, decide": ("lead",),
        "@all stop": ("@all",),
        "a lone ` before @bob": ("bob",),
        "```\ncode\n```\n@bob": ("bob",),
        "@bob/@lead: either of you": ("bob", "lead"),
        "@ann/@lead/@bob.": ("lead", "bob"),
        "lib/@bob/@lead and @ann/@bob/package": (),
        "@ann is me": (),
        "@bobby, @property and @all-hands": (),
        "me@bob, https://x.org/@bob and @bob/package": (),
        "`@bob` and ``a ` @lead``": (),
        "```python\n@bob\n\n@all\n```": (),
        "~~~\n@bob": (),
    }
    assert {text: work.room("ann").send(text).mentions for text in cases} == cases


def test_a_name_needs_no_space_after_it_in_scripts_that_have_none(work):
    for name in ("测试", "测试员", "さくら", "민수", "สมชาย"):
        work.room().join(name)
    work.room("lead").patch(rate_limit=0, loop_guard=0)
    cases = {
        "麻烦@测试员检查缓存": ("测试员",),
        "@测试看一下": ("测试",),
        "@测试员review一下": ("测试员",),
        "@测试员@bob请看": ("测试员", "bob"),
        "@bob看看src/app.py": ("bob",),
        "@all请注意": ("@all",),
        "@bobと@leadは確認してください": ("bob", "lead"),
        "@bob、@さくらさん、お願いします": ("bob", "さくら"),
        "\uff20bobさん": ("bob",),
        "@민수님이 @coordinator에게": ("민수", "lead"),
        "ฝาก@bobช่วยดูกับ@สมชายครับ": ("bob", "สมชาย"),
        "@สมชาย์": (),
        "@bob+@lead": ("bob", "lead"),
        "发给张三@bob.com或me@bob吧": (),
        "用户@测试.cn": (),
        "josé@bob": (),
        "安装@bob/package和`@测试员`": (),
        "@bobby请看": (),
    }
    assert {text: work.room("ann").send(text).mentions for text in cases} == cases


def test_the_longest_name_wins_also_if_it_is_of_another_room(work):
    work.room().join("测试")
    work.project("测试员").room("ops").join()
    assert work.room("ann").send("@测试员请看").mentions == ("测试员",)


def test_a_member_answers_to_eight_characters_of_its_session(work):
    work.room().join("cy", session="3f2a1b9c-77d0")
    ann = work.room("ann")
    assert [ann.send(text).mentions for text in ("@3f2a1b9c", "@3F2A1B9C-77", "@3f2a1b9")] == [("cy",), ("cy",), ()]
    assert ann.send("Direct", to="3f2a1b9c").to == "cy"


def test_a_person_answers_to_their_address_or_first_name_in_a_mention_and_in_to(work):
    ann = work.room("ann")
    assert ann.send(f"@{PERSON} can I drop the table?").mentions == (PERSON,)
    assert ann.send("@Ada?").mentions == (PERSON,)
    assert ann.send("Well?", to="ada").to == PERSON
    assert len(inbox(work, None)) == 3


def test_an_empty_recipient_is_nobody(work):
    with refused("unknown_member", 2):
        work.project("ann").create_room("solo").send("Hi", to="")


def test_mentioning_a_member_of_another_room_adds_them_unless_the_message_is_refused(work):
    work.project().room("ops").join("cy")
    work.room("lead").patch(rate_limit=1)
    work.room("bob").send("First")
    with refused("rate_limited"):
        work.room("bob").send("@cy, look")
    assert work.project("cy").whoami().rooms == ["ops"]
    work.room("ann").send("@cy, look", reply_expected=True)
    assert [entry.needs for entry in work.room("cy").inbox().entries] == [("reply", "unread")]


def test_all_and_urgent_reach_those_who_were_there_but_not_the_sender(work):
    ann = work.room("ann")
    ann.send("@all lunch")
    ann.send("Stop", priority=1)
    ann.send("You stop", priority=1, to="lead")
    work.room().join("cy")
    assert inbox(work, "bob") == ["Stop", "@all lunch"]
    assert inbox(work, "lead") == ["Stop", "You stop", "@all lunch"]
    assert inbox(work, "ann") == inbox(work, "cy") == []


def test_one_who_is_mentioned_in_a_thread_gets_its_later_replies(work):
    root = work.room("ann").send("Plan")
    work.room("ann").send("@bob, see above", reply_to=root.id)
    work.room("lead").send("Agreed", reply_to=root.id)
    assert inbox(work, "bob") == ["@bob, see above", "Agreed"]


def test_a_reply_to_ones_own_task_is_not_a_message_to_oneself(work):
    task = work.room("ann").tasks.add("Audit")
    assert work.room("ann").send("More on this", reply_to=task.id).to is None
    assert inbox(work, "ann") == []


def test_a_plain_at_word_does_not_come_to_mean_a_later_member(work, other):
    work.room("ann").send("Use @cached here, @bob")
    other.room().join("cached")
    exchange(work, other)
    assert (inbox(other, "cached"), inbox(other, "bob")) == ([], ["Use @cached here, @bob"])


def test_another_programs_mentions_count_too(work):
    work.add_segment("ci", message("m1", "@bob it failed, see `@lead`", sender="ci"))
    assert (inbox(work, "bob"), inbox(work, "lead")) == (["@bob it failed, see `@lead`"], [])


def test_markers_count_in_prose_only(work):
    cases = {
        "[DECISION] Use SQLite": ("DECISION",),
        "Done. [result][TODO] docs": ("TODO", "RESULT"),
        "[STATUS](half done)": ("STATUS",),
        "a lone ` and [TODO]": ("TODO",),
        "`[TODO]` and ``[RESULT]`` and a lone `": (),
        "~~~\n[TODO]\n~~~": (),
        "rows[status] and f()[result]": (),
        "see the [result](https://ci.example.com/1)": (),
    }
    assert {text: work.room().send(text).markers for text in cases} == cases


def test_each_label_has_a_filter_that_works_in_another_clone(work, task, other):
    ann = work.room("ann")
    ann.send("alert", priority=1, kind="alert", subject="Disk Full")
    ann.send("soon", priority=2, stream="CI", to="bob")
    ann.send("[DECISION] linked", task=task[:6], stream="ci")
    work.room("bob").send("@lead whenever", priority=5)
    exchange(work, other)
    assert found(other, priority=1) == found(other, kind="alert") == found(other, subject="disk") == ["alert"]
    assert found(other, priority=2) == found(other, to="bob") == ["alert", "soon"]
    assert found(other, priority=4) == ["alert", "soon", "[DECISION] linked"]
    assert found(other, stream="ci") == ["soon", "[DECISION] linked"]
    assert found(other, 1, stream="ci") == found(other, marker="[decision]") == ["[DECISION] linked"]
    assert found(other, task=task)[1:] == found(other, stream="ci", task=task) == ["[DECISION] linked"]
    assert found(other, sender="BOB", to="@coordinator") == ["@lead whenever"]
    assert found(other, to="@all") == ["alert"]


@pytest.mark.parametrize(
    ("only", "code"),
    [
        ({"kind": "alrt"}, "bad_kind"),
        ({"priority": 6}, "bad_priority"),
        ({"marker": "idea"}, "bad_marker"),
        ({"sender": "bbo"}, "unknown_member"),
        ({"to": "\udcff"}, "unknown_member"),
        ({"stream": "\udcff"}, "not_utf8"),
        ({"task": "nope"}, "unknown_id"),
    ],
)
def test_a_mistyped_filter_does_not_pass_for_an_empty_room(work, only, code):
    with refused(code, 2):
        found(work, **only)


def test_a_bad_label_sends_nothing(work):
    for labels, code in (({"kind": "x"}, "bad_kind"), ({"priority": 0}, "bad_priority"), ({"task": "x"}, "unknown_id")):
        with refused(code, 2):
            work.room("ann").send("Hi", **labels)
    assert work.messages() == []


def test_unread_goes_from_the_oldest_and_leaves_out_what_you_wrote(work):
    ann, lead = work.room("ann"), work.room("lead")
    lead.read()
    ann.send("One")
    lead.send("Mine")
    lead.send("Note", to="lead")
    seen = ann.send("Seen")
    ann.send("Two")
    lead.read(thread=seen.id)
    assert found(work, 2, unread=True) == ["One", "Note"]
    assert found(work, unread=True) == ["Two"]
    assert found(work, unread=True) == []


def test_read_marks_do_not_grow_with_a_conversation_and_keep_a_note_to_oneself(work):
    ann, bob = work.room("ann"), work.room("bob")
    bob.read()
    bob.send("Note", to="bob")
    for n in range(8):
        ann.send(f"Question {n}")
        bob.next(timeout=0)
        bob.send(f"Answer {n}")
    assert len(bob._store.run(lambda session: unread_spans(session, "dev", "bob"))) == 2
    assert inbox(work, "bob") == ["Note"]


def test_the_command_line_sends_shows_and_filters_by_labels(work, task):
    labels = ["--subject", "Disk", "-p", "1", "--kind", "alert", "--stream", "ops", "--task", task]
    assert work.fox("send", "dev", "[TODO] @bob clean up", *labels, "--as", "ann").stdout.endswith(" to bob\n")
    work.room("ann").send("Other")
    filters = [*labels, "--marker", "todo", "--from", "ann", "--to", "bob", "--unread"]
    head, text = work.fox("read", "dev", *filters, "--as", "bob").stdout.splitlines()
    assert head.endswith(f"ann (task {task}) [urgent, alert, stream ops]: Disk")
    assert text == "    [TODO] @bob clean up"
    assert bodies(work.room("bob").read(only=Filter(unread=True))) == ["Other"]


def test_the_sender_is_warned_of_a_mention_that_is_mistyped_or_of_one_who_has_left(work):
    work.room().join("cy")
    work.room("cy").leave()
    assert work.room("ann").send("@bbo and @cy: is @property or @dataclass better?").mentions == ()
    assert work.warnings == [
        "@bbo is plain text, and reaches nobody. Did you mean bob?",
        "@cy is plain text, and reaches nobody. They have left dev.",
    ]


@pytest.mark.parametrize("name", ["all", "Coordinator", "overseer"])
def test_a_name_that_is_also_an_address_is_warned_of_once_and_still_reached(work, name):
    for _ in range(2):
        work.room().join(name)
    (warning,) = work.warnings
    assert f"foxroom send dev TEXT --to {name}" in warning
    assert work.room("ann").send("Only you", to=name).to == name
    assert [entry.body for entry in work.room(name).inbox().entries] == ["Only you"]
    assert work.room("lead").inbox().entries == work.room("bob").inbox().entries == []


def test_a_coordinator_may_be_called_that(work):
    work.project("coordinator").create_room("ops")
    assert work.warnings == []
