"""Another program may write any value in any field. No fold and no command may fail on it."""

import random
from contextlib import suppress

import pytest
from conversing import PERSON

import foxroom
from foxroom.api.data import to_data
from foxroom.api.filters import Filter
from foxroom.cli.render import entry_text, turn_text
from foxroom.core import clock
from foxroom.core.text import to_json

TYPES = """message message message ack resolved idle.watched turn.invoked turn.skipped turn.started turn member.joined
    member.changed member.muted member.unmuted member.left mode.changed room.patched room.created
    coordinator.changed"""
FIELDS = """to thread reply_to mentions asked subject priority kind stream task paused project reply_expected
    ack_required target about member role name session notify read_only person invited mode lead reason notes turn
    title rate_limit repeat_window loop_guard lead_time turn_time turn_grace notify_idle_ttl"""
ODD = [None, True, 0, -1, 1, 2.5, 10**30, "", "a\0b", "\x1b[2J\n", "@all", [], ["bob", 3, "\0"], [[]], {"a": 1}]
FITTING = ["ann", "BOB", "ghost", "e1", "e2", "thread:e1", "room", "member:bob", "sequential", "moderator", "10s"]
SENDERS = ["ann", "bob", "lead", PERSON, "@foxroom", "no body", "\0"]
TIMES = ["", "soon", "0001-01-01T00:00:00+23:00", "9999-12-31T23:59:59-23:00"]


def odd_events(seed, count):
    chance, now = random.Random(seed), clock.now_ms()
    for n in range(count):
        type = chance.choice(TYPES.split())
        fields = {name: chance.choice(ODD + FITTING) for name in chance.sample(FIELDS.split(), 16)}
        body = chance.choice(["@bob [TODO] `", "@all", ""] if type == "message" else [*ODD, "text"])
        at = chance.choice([*TIMES, *[clock.to_iso(now)] * 4])
        yield {
            **fields,
            "at": at,
            "sender": chance.choice(SENDERS),
            "type": type,
            "body": body,
            "id": f"e{n}",
            "clock": now + 1000 + n,
        }


def use(room, latest):
    """A rule may refuse any of these, and nothing else may go wrong."""
    for action in (
        lambda: list(map(entry_text, room.inbox().entries)),
        lambda: turn_text(room.turns.current()),
        lambda: room.next(timeout=0),
        lambda: room.await_reply(latest, timeout=0),
        lambda: room.receipt(latest),
        lambda: room.notify_idle("bob"),
        lambda: room.send("@bob well?", reply_to=latest, reply_expected=True),
        lambda: room.read(thread=latest),
        lambda: room.read(only=Filter(to="bob", priority=2)),
        lambda: room.read(only=Filter(stream="ann", subject="ann")),
        lambda: list(map(entry_text, room.read(limit=20))),
        lambda: room.ack(latest),
        room.turns.skip,
        room.resolve_all,
        room.join,
        room.info,
    ):
        with suppress(foxroom.BadInput, foxroom.Refused, foxroom.TimedOut):
            to_json(to_data(action()))


@pytest.mark.parametrize("seed", range(3))
def test_commands_work_whatever_the_fields_hold(work, seed):
    work.room().join()
    work.room("lead").turns.set_mode(("open", "sequential", "moderator")[seed % 3])
    events = list(odd_events(seed, 80))
    for start in range(0, len(events), 20):
        work.add_segment(f"odd-{start}", *events[start : start + 20])
        latest = [event["id"] for event in events[: start + 20] if event["type"] == "message"][-1:] or ["e0"]
        for member in ("lead", "bob"):
            use(work.room(member), *latest)
        to_json(to_data((work.project().peers(), work.room().status())))


def test_the_same_odd_events_give_the_same_room_in_any_order(work, other):
    events = list(odd_events(7, 60))
    work.add_segment("odd", *events)
    random.Random(7).shuffle(events)
    for start in range(0, len(events), 6):
        other.add_segment(f"odd-{start}", *events[start : start + 6])
        other.room().info()

    def seen(clone):
        inbox = clone.room().inbox(limit=None).entries
        return clone.room().info(), inbox, clone.room().read(limit=None), clone.room().status(verbose=True).owed

    assert seen(work) == seen(other)
