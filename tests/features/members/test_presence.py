"""Who is in a room, on what terms, and what they are doing."""

from conversing import PERSON, inbox, peer, stopped_time, written_at  # noqa: F401
from editing import exchange
from refusals import refused


def test_peers_people_and_your_own_rooms_are_listed(work):
    work.fox("rooms", "join", "ops", "--topic", "Who is deploying", "--notify", "mentions", "--as", "ann")
    work.fox("rooms", "join", "ops", "--person", "grace@example.com")
    work.fox("rooms", "join", "ops", "--session", "3f2a1b9c-77d0", env={"FOXROOM_ACTOR": "ann"})
    info = work.json("rooms", "info", "ops")
    assert (info["topic"], info["members"][0]["notify"]) == ("Who is deploying", "mentions")
    assert [(found["id"], found["kind"], found["rooms"]) for found in work.json("peers", "ops")] == [
        ("ann", "agent", ["dev", "ops"]),
        ("grace@example.com", "person", ["ops"]),
        ("3f2a1b9c-77d0", "agent", ["ops"]),
    ]
    assert [found.id for found in work.project().people()] == ["grace@example.com", PERSON]
    assert work.fox("rooms", "people", "ada dev").stdout == f"@{PERSON} (person, Ada Dev) idle\n"
    assert [room["id"] for room in work.json("rooms", "ls", "--mine", "--as", "bob")] == ["dev"]


def test_adding_a_known_session_adds_the_member_who_has_it(work):
    work.project().room("ops").join("cy", session="3f2a1b9c-77d0")
    joined = work.room().join(session="3f2a1b9c")
    assert joined.id == "cy"
    assert work.room("ann").send("Hi", to="3f2a1b9c-77d0").to == "cy"


def test_bad_wishes_join_nobody_and_only_the_coordinator_sets_the_topic(work):
    for wish, code in (({"notify": "some"}, "bad_notify"), ({"session": "short"}, "bad_session")):
        with refused(code, 2):
            work.room().join("cy", **wish)
    work.room("bob").join(topic="Mine now")
    assert (work.room().info().topic, len(work.room().info().members), len(work.warnings)) == ("", 3, 1)


def test_joining_the_mail_in_two_clones_is_no_race_and_puts_nobody_in_charge(work, other):
    work.project().room("mail").join("ann")
    other.project().room("mail").join("bob")
    exchange(work, other)
    mail = work.project("bob").room("mail")
    assert (mail.info().coordinator, mail.inbox().entries) == (None, [])


def test_a_read_only_member_writes_nothing_until_the_coordinator_lifts_that(work, task):
    assert "read-only" in work.fox("join", "dev", "cy", "--read-only").stdout
    cy = work.room("cy")
    cy.leave()
    for write in (lambda: cy.send("Hi"), lambda: cy.ack(task), lambda: cy.tasks.claim(task)):
        with refused("read_only"):
            write()
    with refused("not_coordinator"):
        cy.join(read_only=False)
    work.fox("join", "dev", "cy", "--no-read-only", "--as", "lead")
    cy.send("Hi")


def test_a_kick_is_announced_frees_tasks_and_cancels_debts_in_every_clone(work, task, other):
    work.room("bob").tasks.claim(task)
    other.room("ann").send("Well?", to="bob", reply_expected=True)
    with refused("not_coordinator"):
        work.room("ann").kick("bob")
    with refused("own_removal"):
        work.room("lead").kick("lead")
    with refused("secret"):
        work.room("lead").kick("bob", reason="Posted -----BEGIN RSA PRIVATE KEY-----\n" + "MIIE" * 16)
    said = work.fox("kick", "dev", "bob", "--reason", "Stuck", "--as", "lead").stdout
    assert said.startswith(f"bob was removed from dev.\nReleased {task}")
    exchange(work, other)
    assert "removed bob: Stuck" in [entry.body for entry in other.room().read()]
    other.room().join("bob")
    assert (other.task(task).owner, other.room().status().owed) == (None, [])


def test_a_closed_room_is_read_but_takes_no_writes_until_it_is_reopened(work, other):
    with refused("not_coordinator"):
        work.room("ann").close()
    assert work.fox("close", "dev", "--as", "lead").stdout == "dev is closed.\n"
    other.room("ann").send("Had not heard")
    exchange(work, other)
    ann = other.room("ann")
    for write in (lambda: ann.send("Hi"), lambda: ann.tasks.add("More"), lambda: ann.join("cy"), ann.leave):
        with refused("room_closed"):
            write()
    assert work.room("bob").next(timeout=0).entry.body == "Had not heard"
    with refused("not_coordinator"):
        ann.reopen()
    assert other.fox("reopen", "dev").stdout == "dev is open.\n"
    ann.send("Hi")


def test_engagement_follows_the_last_sign_of_life_and_activity_stays_in_its_clone(work, other, time):
    time.passes(601)
    assert peer(work, "bob").engagement == "idle"
    work.room("bob").inbox()
    work.project("bob").set_activity("busy")
    work.room("ann").send("Hello")
    exchange(work, other)
    assert peer(work, "bob")[5:7] == ("cadence", "busy")
    assert (peer(other, "bob")[5:7], peer(other, "ann").engagement) == (("idle", None), "cadence")
    time.passes(3601)
    assert peer(work, "bob").activity is None


def test_a_date_far_ahead_keeps_nobody_alive(work, time):
    work.add_segment("ahead", written_at(time.ms + 10**11, "m", "From 2030", sender="bob"))
    time.passes(601)
    assert peer(work, "bob").engagement == "idle"


def test_presence_takes_only_known_states_and_members(work):
    assert work.fox("presence", "waiting", "--as", "bob").stdout == "bob is waiting.\n"
    assert "@bob (agent) waiting for approval" in work.fox("peers").stdout
    with refused("bad_activity", 2):
        work.project("bob").set_activity("asleep")
    with refused("unknown_member", 2):
        work.project("bbo").set_activity("idle")


def test_notify_idle_mentions_once_when_the_turn_ends_and_at_once_if_it_has(work):
    bob = work.project("bob")
    bob.set_activity("busy")
    assert "will be mentioned" in work.fox("rooms", "notify-idle", "dev", "bob", "--as", "ann").stdout
    work.room("ann").notify_idle("bob")
    bob.set_activity("waiting")
    assert inbox(work, "ann") == []
    for state in ("idle", "busy", "idle"):
        bob.set_activity(state)
    assert inbox(work, "ann") == ["@ann bob is idle."]
    assert work.room("lead").notify_idle("bob").body == "@lead bob is idle."


def test_notify_idle_expires_and_ends_when_the_member_leaves(work, time):
    work.project("bob").set_activity("busy")
    work.room("ann").notify_idle("bob")
    time.passes(24 * 3600)
    work.project("bob").set_activity("busy")
    work.room("lead").notify_idle("bob")
    work.room("bob").leave()
    assert work.messages() == ["@lead bob has left."]


def test_notify_idle_is_answered_by_the_clone_where_the_member_works(work, other):
    other.room().join("cy")
    other.project("cy").set_activity("busy")
    exchange(work, other)
    assert work.room("ann").notify_idle("cy").type != "message"
    exchange(work, other)
    other.project("cy").set_activity("idle")
    exchange(work, other)
    assert inbox(work, "ann") == ["@ann cy is idle."]
