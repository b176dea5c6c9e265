"""Who may speak, for how long, and how they are told."""

import json

import pytest
from conversing import PERSON, inbox, peer, stopped_time, written_at  # noqa: F401
from editing import exchange
from refusals import refused
from sandboxes import PATIENCE, wait_for

AGENTS = ("ann", "bob", "cy")


@pytest.fixture
def host(work):
    """The coordinator's view of the turns, with a third agent in the room."""
    work.room().join("cy")
    return work.room("lead").turns


def may_speak(checkout):
    return [agent for agent in AGENTS if checkout.room(agent).turns.current().can_speak]


def start_a_turn(work, host, mode="sequential", lead="ann"):
    host.set_mode(mode, lead=lead)
    work.room().send("What do you think?")
    for member in (*AGENTS, "lead"):
        work.room(member).read()


def test_the_lead_speaks_first_and_then_the_others_in_join_order_once_each(work, host):
    host.set_mode("sequential", lead="bob")
    assert may_speak(work) == []
    work.room().send("What do you think?")
    for speaker, role in (("bob", "lead"), ("ann", "supplement"), ("cy", "supplement")):
        assert may_speak(work) == [speaker]
        work.room("lead").send(f"Over to {speaker}")
        assert work.room(speaker).send("My view").fields["role_at_send"] == role
    with refused("not_your_turn"):
        work.room("bob").send("One more thing")
    work.room().send("And now?")
    assert may_speak(work) == ["bob"]


def test_deadlines_pass_with_no_loop_and_a_late_speaker_has_grace(work, host, time):
    start_a_turn(work, host)
    steps = [(89, ["ann"]), (1, ["ann", "bob"]), (20, ["bob"]), (25, ["bob", "cy"]), (45, ["cy"]), (20, [])]
    for seconds, speakers in steps:
        time.passes(seconds)
        assert may_speak(work) == speakers


def test_a_late_message_does_not_use_up_the_next_speakers_slot(work, host, time):
    start_a_turn(work, host)
    time.passes(100)
    work.room("ann").send("Late")
    assert may_speak(work) == ["bob"]


def test_tasks_and_acknowledgements_are_never_held_back(work, task, host):
    start_a_turn(work, host)
    host.mute("cy")
    for agent in ("bob", "cy"):
        work.room(agent).tasks.comment(task, "Noted")
        work.room(agent).ack(task)


def test_the_earliest_agent_leads_by_default_and_the_coordinator_only_if_named(work, host):
    assert host.set_mode("sequential").lead == "ann"
    start_a_turn(work, host, lead="lead")
    assert (host.current().speaker, host.current().up_next) == ("lead", list(AGENTS))


def test_a_person_who_leads_has_spoken_by_starting_the_turn(work, host):
    work.room().join()
    start_a_turn(work, host, lead=PERSON)
    assert may_speak(work) == ["ann"]


def test_a_turn_outlasts_the_person_who_started_it(work, host):
    start_a_turn(work, host)
    work.room().leave()
    assert may_speak(work) == ["ann"]


def test_members_are_told_of_the_mode_and_of_their_turn(work, host, time):
    host.set_mode("sequential")
    assert (inbox(work, "cy"), inbox(work, "lead")) == (["set the mode to sequential, led by ann"], [])
    start_a_turn(work, host)
    work.room("ann").send("My view")
    assert inbox(work, "bob") == ["bob has the floor for 45s: What do you think?"]
    work.room("bob").send("Mine")
    assert (inbox(work, "bob"), len(inbox(work, "cy"))) == ([], 1)


def test_a_turn_that_has_gone_by_needs_nobody(work, host, time):
    host.set_mode("sequential")
    work.room("ann").read()
    work.room("ann").read(thread=work.room().send("Well?").id)
    assert len(inbox(work, "ann")) == 1
    time.passes(111)
    assert inbox(work, "ann") == []
    with refused("timeout", 4):
        work.room("ann").next(timeout=0)


def test_one_who_waits_is_woken_by_the_deadline_of_the_speaker_before(work, host):
    work.room("lead").patch(lead_time="1s")
    start_a_turn(work, host)
    work.room().join("bob", notify="mentions")
    waiter = work.start("next", "dev", "--as", "bob", "--json")
    wait_for(lambda: peer(work, "bob").engagement == "listening" or waiter.poll() is not None, "bob to listen")
    work.room().send("Once more")
    assert waiter.wait(PATIENCE) == 0
    told = json.loads(waiter.output)
    assert (told["type"], told["to"]) == ("turn.started", "bob")


def test_a_skip_is_recorded_and_leaves_no_grace(work, host):
    with refused("no_turn"):
        host.skip()
    start_a_turn(work, host)
    with refused("not_coordinator"):
        work.room("bob").turns.skip()
    skipped = work.room().turns.skip()
    assert (skipped.sender, skipped.to, skipped.fields["status"]) == (PERSON, "ann", "skipped")
    assert (may_speak(work), inbox(work, "ann")) == (["bob"], ["skipped ann"])


@pytest.mark.parametrize("how", ["mute", "kick", "read-only"])
def test_when_the_speaker_drops_out_the_next_has_a_whole_slot(work, host, time, how):
    start_a_turn(work, host)
    work.room("ann").send("My view")
    time.passes(40)
    lead = work.room("lead")
    {"mute": host.mute, "kick": lead.kick, "read-only": lambda name: lead.join(name, read_only=True)}[how]("bob")
    assert inbox(work, "cy") == ["cy has the floor for 45s: What do you think?"]
    time.passes(44)
    assert host.current().speaker == "cy"


def test_the_moderator_invokes_for_one_message_and_then_has_the_floor_again(work, host):
    start_a_turn(work, host, "moderator")
    assert may_speak(work) == ["ann"]
    with refused("not_coordinator"):
        work.room("bob").turns.invoke("bob")
    work.room("ann").turns.invoke("bob", "What did it show?")
    assert inbox(work, "bob") == ["invoked bob for one message, within 1m30s: What did it show?"]
    work.room("bob").send("It is faster")
    assert (may_speak(work), host.current().speaker, inbox(work, "bob")) == (["ann"], "ann", [])
    assert len(inbox(work, "ann")) == 1


def test_the_moderator_is_told_when_an_invocation_lapses(work, host, time):
    start_a_turn(work, host, "moderator")
    work.room("ann").turns.invoke("bob")
    time.passes(90)
    assert may_speak(work) == ["ann"]
    assert work.room("ann").next(timeout=0).entry.body == "ann has the floor for 45s: bob did not answer in time"
    assert inbox(work, "bob") == []


def test_the_room_does_not_wait_for_one_who_was_invoked_and_has_left(work, host):
    start_a_turn(work, host, "moderator")
    host.invoke("bob")
    work.room("bob").leave()
    assert host.current().speaker == "ann"
    assert len(inbox(work, "ann")) == 1


def test_an_invocation_lets_one_speak_out_of_a_sequential_turn(work, host):
    host.set_mode("sequential")
    host.invoke("cy")
    assert may_speak(work) == ["cy"]
    work.room("cy").send("Here")
    assert may_speak(work) == []


@pytest.mark.parametrize("mode", ["sequential", "moderator"])
def test_the_mode_falls_back_to_open_without_its_lead(work, host, mode):
    start_a_turn(work, host, mode)
    host.mute("ann")
    assert inbox(work, "bob") == ["set the mode to open: ann was muted"]
    with refused("muted"):
        host.set_mode(mode, lead="ann")
    host.set_mode(mode, lead="bob")
    work.room("bob").leave()
    assert work.room().info().mode == "open"


def test_a_muted_agent_cannot_speak_by_coming_back_or_by_calling_itself_a_person(work, host):
    host.mute("bob")
    assert inbox(work, "bob") == ["muted bob"]
    work.room("bob").leave()
    assert work.room().join("bob").turn.muted
    with refused("not_coordinator"):
        work.room().join("bob", person=True)
    with refused("muted"):
        work.room("bob").send("Hi")
    host.unmute("bob")
    work.room("bob").send("Hi")


def test_people_and_the_coordinator_always_speak(work, host):
    work.room().join()
    for name in ("lead", PERSON):
        with refused("always_speaks"):
            host.mute(name)
    host.mute("bob")
    assert not any(member.muted for member in work.room("lead").set_coordinator("bob").members)


def test_a_turn_goes_on_in_another_clone_and_is_announced_once(work, host, other, time):
    start_a_turn(work, host)
    exchange(work, other)
    other.room("ann").send("My view")
    exchange(work, other)
    assert may_speak(work) == may_speak(other) == ["bob"]
    time.passes(45)
    for clone in (work, other):
        clone.room("cy").read()
        assert clone.room("cy").next(timeout=0).entry.type == "turn.started"
    exchange(work, other)
    assert [entry.to for entry in work.room().read() if entry.type == "turn.started"] == list(AGENTS)


def test_races_between_clones_never_silence_a_room_or_its_coordinator(work, host, other):
    host.set_mode("moderator", lead="ann")
    host.mute("bob")
    other.room("ann").leave()
    other.room("lead").set_coordinator("bob")
    exchange(work, other)
    for clone in (work, other):
        assert clone.room().info().mode == "open"
        clone.room("bob").send("I coordinate")


def test_a_turn_started_by_a_clock_far_ahead_still_ends(work, host, time):
    work.room().join()
    host.set_mode("sequential")
    work.add_segment("ahead", written_at(time.ms + 10**9, "q", "Well?", sender=PERSON))
    assert work.room("bob").next(timeout=0).turn.speaker == "ann"
    time.passes(111)
    assert may_speak(work) == ["bob"]


def test_the_command_line_sets_and_reports_turns(work):
    def as_lead(*arguments, **how):
        return work.fox(*arguments, "--as", "lead", **how).stdout

    assert as_lead("mode", "moderator") == "Mode: moderator under lead. You may speak (moderator).\n"
    assert work.fox("read", "--as", "bob").stdout.endswith("You may not speak (waiting).\n")
    assert as_lead("invoke", "dev", "bob", "Well?") == "Invoked bob for one message, within 1m30s: Well?\n"
    assert work.json("join", "dev", "bob")["turn"]["my_role"] == "invoked"
    assert as_lead("skip") == "Skipped bob\n"
    assert work.json("send", "dev", "Wait", "--as", "bob", expect=3)["error"] == "not_your_turn"
    assert (as_lead("mute", "bob"), as_lead("unmute", "dev", "bob")) == ("bob is muted.\n", "bob may speak.\n")
    as_lead("mode", "dev", "chaos", expect=2)
    as_lead("mode", "dev", "open", "--lead", "ann", expect=2)


def test_one_who_asks_an_agent_that_has_no_slot_coming_is_warned(work, host):
    start_a_turn(work, host)
    work.room("ann").send("Safe?", to="cy", reply_expected=True)
    assert work.warnings == []
    start_a_turn(work, host, "moderator")
    work.room("ann").send("@bob @lead why?", reply_expected=True)
    assert work.warnings == ["bob may not speak, so cannot reply until: foxroom invoke dev bob"]


def test_one_who_is_refused_is_told_to_wait_under_their_own_name(work, host):
    start_a_turn(work, host)
    assert work.fox("send", "dev", "Me", "--as", "cy", expect=3).stderr.endswith("foxroom next dev --as cy\n")
