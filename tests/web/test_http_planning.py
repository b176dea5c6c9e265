"""What the console needs of the API: seen states, warnings, stretches, filters and a story's moves."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from sandboxes import message
from serving import DEV, running_server  # noqa: F401

from foxroom import Changed
from foxroom.core import clock


def titles(server, query):
    """The titles on the board, and its count of them."""
    columns = server.get(f"{DEV}/board?{query}")
    return [task["title"] for column in columns for task in column["tasks"]], sum(one["count"] for one in columns)


def test_an_action_is_refused_if_a_field_that_it_saw_has_changed(work, task, server):
    work.room("ann").tasks.claim(task)
    reclaim = f"{DEV}/tasks/{task}/reclaim"
    refused = server.post(reclaim, {"reason": "x", "seen": {"status": "in_progress", "owner": "bob"}}, expect=409)
    assert (refused["error"], refused["now"], work.task(task).owner) == ("changed", {"owner": "ann"}, "ann")
    assert "owner" in server.post(reclaim, {"reason": "x", "seen": {"onwer": "ann"}}, expect=400)["hint"]
    work.room("ann").tasks.touch(task)
    body = {"reason": "x", "seen": {"owner": "ann", "labels": []}}
    assert server.post(reclaim, body, key="k")["status"] == "pending"
    assert server.post(reclaim, body, key="k")["status"] == "pending"  # a repeat is not judged again


def test_of_many_edits_that_saw_the_same_text_one_is_stored(task, server):
    def edit(number):
        body = {"description": f"Text {number}", "seen": {"description": ""}}
        return server.request("PATCH", f"{DEV}/tasks/{task}", body).status

    with ThreadPoolExecutor(8) as threads:
        assert sorted(threads.map(edit, range(8))) == [200, *[409] * 7]


def test_a_confirmed_claim_is_judged_by_what_the_remote_has(work, task, other):
    other.room("ann").tasks.edit(task, title="Another job")
    other.fox("sync")
    bob = work.room("bob")
    with pytest.raises(Changed) as refused:
        bob.if_unchanged(task, {"title": work.task(task).title}).tasks.claim(task, sync=True)
    assert refused.value.now == {"title": "Another job"}
    assert bob.if_unchanged(task, {"status": "pending"}).tasks.claim(task, sync=True).owner == "bob"


def test_a_hand_edit_that_a_reader_is_shown_counts_as_seen(work, task, server):
    file = work.path / work.task(task).file
    file.write_text(file.read_text().replace(work.task(task).title, "By hand"))
    shown = server.get(f"{DEV}/tasks/{task}")
    assert (shown["title"], shown["draft"]) == ("By hand", True)
    assert server.post(f"{DEV}/tasks/{task}/claim", {"seen": {"title": "By hand"}})["title"] == "By hand"


def test_a_warning_comes_with_the_answer_to_its_own_request(server):
    warned, plain = (server.request("POST", f"{DEV}/messages", {"text": text}) for text in ("@bobé", "@bob"))
    assert json.loads(warned.headers["Foxroom-Warnings"]) == [
        "@bobé is plain text, and reaches nobody. Did you mean bob?"
    ]
    assert "Foxroom-Warnings" not in plain.headers


def test_a_stretch_has_an_entry_with_its_neighbours_and_says_what_lies_beyond(work, server):
    now = clock.now_ms()
    work.add_segment("history", *(message(f"m{n}", f"**{n}**", clock=now + 1000 + n) for n in range(9)))

    def stretch(query):
        found = server.get(f"{DEV}/timeline?{query}")
        assert found["trees"][0] == [["p", {}, ["strong", {}, found["entries"][0]["id"][1]]]]
        return [entry["id"] for entry in found["entries"]], found["has_older"], found["has_newer"]

    assert stretch("around=m4&older=1&newer=2") == (["m3", "m4", "m5", "m6"], True, True)
    assert stretch("around=m6&older=0&newer=2") == (["m6", "m7", "m8"], True, False)
    assert stretch("older=1") == (["m7", "m8"], True, False)
    assert server.get(f"{DEV}/timeline?around=m0")["has_older"] is False


@pytest.mark.parametrize("count", [10, 1200], ids=["few matches", "many matches"])
def test_the_board_is_filtered_and_counted_alike_for_few_and_many_matches(work, server, count):
    now = clock.now_ms()
    added = {"at": clock.to_iso(now), "sender": "lead", "type": "task.added"}
    work.add_segment(
        "tasks",
        *(
            added
            | {"id": f"t{n}", "clock": now + n, "title": f"{('Even', 'Odd')[n % 2]} 100% {n}", "labels": ["api"]}
            | {"depends_on": ["t0"] if n == 2 else []}
            for n in range(count)
        ),
    )
    work.room("ann").tasks.claim("t0")
    assert titles(server, "text=EVE&label=api&limit=1") == (["Even 100% 4", "Even 100% 0"], count // 2)
    assert titles(server, "text=eve+0%25&ready&limit=2") == (["Even 100% 4", "Even 100% 6"], count // 2 - 2)
    assert titles(server, "holder=ann&text=even") == (["Even 100% 0"], 1)
    assert titles(server, "text=title") == titles(server, "text=_") == ([], 0)


def test_every_move_that_is_offered_for_a_story_can_be_made(work, server):
    lead = work.room("lead")
    epic = lead.epics.start("Retries")
    lead.epics.finalize(epic.id, "Charges first")
    milestone = lead.milestones.start(epic.id, "Charges").id
    ann = server.as_member("ann")

    def in_review():
        story = server.post(f"{DEV}/stories", {"milestone": milestone, "title": "Keys"}, expect=201)
        for state in ("in_progress", "in_review"):
            ann.post(f"{DEV}/stories/{story['id']}/state", {"state": state})
        return f"{DEV}/stories/{story['id']}"

    for member, may_validate in ((server, True), (ann, False)):
        moves = member.get(f"{in_review()}/moves")
        assert ({"action": "validate", "state": "validated"} in moves) == may_validate
        for move in moves:
            assert member.post(f"{in_review()}/state", {"state": move["state"]})["status"] == move["state"]
    assert server.as_member("lead", read_only=True).get(f"{in_review()}/moves") == []


def test_a_change_of_settings_is_refused_if_the_room_is_not_as_it_was_seen(work, server):
    work.room("lead").patch(topic="Theirs")
    assert server.call("PATCH", DEV, {"topic": "Mine", "seen": {"topic": ""}}, expect=409)["now"] == {"topic": "Theirs"}
    assert server.call("PATCH", DEV, {"topic": "Mine", "seen": {"topic": "Theirs"}})["topic"] == "Mine"
