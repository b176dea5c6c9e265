"""What keeps agents from flooding a room, and the settings that govern it."""

from conversing import stopped_time  # noqa: F401
from editing import exchange
from refusals import refused


def test_an_agent_gets_thirty_messages_a_minute_and_is_told_how_long_to_wait(work, time):
    ann = work.room("ann")
    for n in range(30):
        ann.send(f"Message {n}")
        time.passes(1)
    with refused("rate_limited") as error:
        ann.send("One more")
    assert error.value.hint.startswith("Wait 31 s")
    work.room("bob").send("Another agent")
    time.passes(30)
    ann.send("One more")


def test_the_same_text_to_the_same_place_is_refused_for_a_minute(work, task, time):
    ann = work.room("ann")
    first = ann.send("Done")
    with refused("repeat") as error:
        ann.send("Done")
    assert first.id in error.value.message
    for place in ({"to": "bob"}, {"reply_to": first.id}, {"task": task}, {"stream": "ci"}):
        ann.send("Done", **place)
    work.room("bob").send("Done")
    time.passes(60)
    ann.send("Done")


def test_people_are_never_held_back(work):
    work.room("lead").patch(rate_limit=1, loop_guard=1)
    work.room("ann").send("An agent")
    assert [work.room().send("Again").paused for _ in range(3)] == [False] * 3


def test_a_run_of_agents_messages_pauses_until_a_person_posts_or_a_task_is_completed(work, task):
    ann, bob = work.room("ann"), work.room("bob")
    work.room("lead").patch(loop_guard=2, repeat_window=0)

    def run():
        return [agent.send("Thanks").paused for agent in (ann, bob, ann)]

    assert run() == [False, False, True]
    assert work.room().status().paused
    assert "(paused" in work.fox("send", "dev", "More", "--as", "bob").stdout
    work.room().send("Carry on")
    assert not work.room().status().paused
    assert run() == [False, False, True]
    ann.tasks.claim(task)
    ann.tasks.complete(task)
    assert run() == [False, False, True]


def test_the_guards_count_what_came_from_another_clone(work, other, time):
    work.room("lead").patch(loop_guard=2)
    work.room("ann").send("One")
    other.room("bob").send("Two")
    exchange(work, other)
    with refused("repeat"):
        other.room("ann").send("One")
    assert other.room("ann").send("Three").paused
    time.passes(1)
    work.room().send("A person")
    exchange(work, other)
    assert not other.room("ann").send("Four").paused


def test_zero_turns_a_guard_off(work):
    work.fox("patch", "dev", "--rate-limit", "0", "--repeat_window", "off", "--loop-guard", "0", "--as", "lead")
    assert not any(work.room("ann").send("Again").paused for _ in range(32))


def test_a_bad_setting_is_named_and_changes_nothing(work):
    before = work.room().info()
    for name, value, code in (
        ("rate_limit", -1, "bad_setting"),
        ("loop_guard", True, "bad_setting"),
        ("loop_gard", 3, "bad_setting"),
        ("turn_time", "soon", "bad_duration"),
        ("lead_time", 0, "bad_duration"),
    ):
        with refused(code, 2) as error:
            work.room("lead").patch(title="New", **{name: value})
        assert name in error.value.message
    assert work.room().info() == before


def test_settings_changed_in_two_clones_are_merged_by_name(work, other, time):
    work.room("lead").patch(rate_limit=5, turn_time="1 minute")
    time.passes(1)
    other.room("lead").patch(rate_limit=7, max_message_chars=10)
    exchange(work, other)
    assert work.room().info() == other.room().info()
    changed = ["max_message_chars: 10", "rate_limit: 7", "turn_time: 1m"]
    assert work.fox("info", "dev").stdout.splitlines()[1:4] == changed
    with refused("too_long"):
        work.room().send("Eleven long")
