"""Making a room, and who is in it."""

import pytest
from refusals import refused

ADA = "ada@example.com"


def roster(work):
    return [(member.id, member.kind, member.role) for member in work.room().info().members]


def names(work):
    return [member.id for member in work.room().info().members]


def timeline(work):
    return [f"{entry.sender} {entry.body}" for entry in work.room().subscribe(limit=None, follow=False)]


def test_init_makes_the_folder_and_neither_stages_nor_commits_it(sandbox):
    repository = sandbox.repository()
    assert "Next: foxroom create ROOM" in repository.fox("init").stdout
    assert repository.git("status", "--porcelain") == "?? .foxroom/\n"
    assert {".gitattributes", "README.md", "config.yaml"} <= {file.name for file in repository.path.glob(".foxroom/*")}
    assert repository.fox("ls").stdout == "No rooms. Make one: foxroom create ROOM\n"


def test_init_again_keeps_the_users_settings_and_the_rooms(work):
    config = work.write(".foxroom/config.yaml", "format: 1\n# ours\ntask_files: on-commit\n")
    assert work.fox("init").stdout == "Foxroom is set up already.\n"
    assert config.read_text() == "format: 1\n# ours\ntask_files: on-commit\n"
    assert names(work) == ["lead", "ann", "bob"]


def test_the_creator_coordinates_and_the_room_is_listed(work):
    made = work.json("create", "platinum/dev", "--title", "Retry work", "--topic", "Backoff", "--as", "ann")
    assert (made["id"], made["coordinator"], made["topic"]) == ("platinum/dev", "ann", "Backoff")
    assert work.fox("ls").stdout.splitlines() == [
        "dev (3 members, coordinator lead)",
        "platinum/dev (1 member, coordinator ann): Retry work",
    ]
    assert work.fox("info", "platinum/dev").stdout.splitlines()[1:] == ["Topic: Backoff", "  ann (agent)"]
    assert made["max_message_chars"] == 16_000


def test_creating_a_room_again_does_not_take_it_over(work):
    with refused("room_exists") as error:
        work.project("ann").create_room("dev", title="Mine")
    assert "foxroom join dev" in error.value.hint
    assert (work.room().info().coordinator, work.room().info().title) == ("lead", "")


def test_rooms_whose_names_nest_keep_their_own_messages_in_a_fresh_clone(sandbox, work):
    rooms = ["dev/api", "dev/api/v1.2_x-y", "tasks", "r" * 64]
    for name in rooms:
        work.project("ann").create_room(name).send(f"in {name}")
    work.commit_all()
    sandbox.publish(work)
    project = sandbox.clone().project("ann")
    said = {room.id: [e.body for e in project.room(room.id).read() if e.type == "message"] for room in project.rooms()}
    assert said == {"dev": [], **{name: [f"in {name}"] for name in rooms}}


def test_a_bad_room_name_makes_nothing(work):
    for name in ("", "Dev", "a b", "é", "..", "../up", "/abs", "a//b", "a/", "-x", ".git", "dev/tasks", "r" * 65):
        with refused("bad_name", 2):
            work.project("ann").create_room(name)
        with refused("bad_name", 2):
            work.project().room(name).join("ann")
    assert [room.id for room in work.project().rooms()] == ["dev"]
    assert work.git("status", "--porcelain") == ""


def test_member_names_take_the_allowed_punctuation(work):
    newcomers = ["actor:coder:luna", "eve+ci@example.com", "tmux:main:%7", "a.b_c-d", "Zoë"]
    for name in newcomers:
        work.room().join(name)
    assert names(work)[3:] == newcomers
    assert [work.room("ann").send("hi", to=name.upper()).to for name in newcomers] == newcomers


def test_a_bad_member_name_joins_nobody(work):
    for name in ("", "two words", "a/b", "-x", "@coordinator", "$(id)", "a\nb", "x" * 129):
        with refused("bad_name", 2):
            work.room().join(name)
    assert names(work) == ["lead", "ann", "bob"]


def test_join_adds_an_agent_unless_told_it_is_a_person(work):
    assert work.fox("join", "dev", "cy", "--role", "reviewer").stdout == "cy is in dev (agent, reviewer).\n"
    assert work.fox("join", "dev", "dee", "--person").stdout == "dee is in dev (person).\n"
    assert roster(work)[3:] == [("cy", "agent", "reviewer"), ("dee", "person", None)]
    assert timeline(work)[-2:] == ["cy joined as reviewer", "dee joined"]


def test_joining_again_in_any_case_changes_nothing(work):
    before = timeline(work)
    assert work.room().join("ANN").id == "ann"
    assert timeline(work) == before


def test_joining_a_missing_room_creates_it_and_says_so(work):
    assert "Created the room ops" in work.fox("join", "ops", "cy").stdout
    assert work.project().room("ops").info().coordinator == "cy"
    assert work.project().room("ops").join("ann").created_room is False


def test_a_first_write_joins_and_a_read_or_a_refused_write_does_not(work):
    work.room("reader").read()
    with refused("empty_text", 2):
        work.room("mute").send(" ")
    work.room("cy").send("Hello")
    assert names(work) == ["lead", "ann", "bob", "cy"]


def test_only_the_coordinator_changes_a_role(work):
    work.room().join("cy", role="observer")
    with refused("not_coordinator") as error:
        work.room().join("cy", role="lead")
    assert "foxroom patch dev --role cy=" in error.value.hint
    assert work.room().join("cy", role="observer").role == "observer"
    work.fox("patch", "dev", "--role", "bob=reviewer", "--role", "cy=", "--as", "lead")
    assert roster(work)[2:] == [("bob", "agent", "reviewer"), ("cy", "agent", None)]


def test_only_the_coordinator_joins_or_removes_someone_else(work):
    with refused("not_coordinator"):
        work.room("ann").join("cy")
    with refused("not_coordinator"):
        work.room("ann").leave("bob")
    work.room("lead").join("cy")
    work.room("lead").leave("bob")
    assert timeline(work)[-2:] == ["lead added cy", "lead removed bob"]
    assert names(work) == ["lead", "ann", "cy"]


def test_a_patch_changes_what_it_names_and_no_more(work):
    work.room("lead").patch(title="Retries", topic="Backoff")
    info = work.room("lead").patch(topic="", max_message_chars=10)
    assert (info.title, info.topic, info.settings["max_message_chars"]) == ("Retries", "", 10)
    assert work.room("ann").send("x" * 10).body == "x" * 10
    with refused("too_long"):
        work.room("ann").send("x" * 11)


@pytest.mark.parametrize(
    ("actor", "changes", "code", "exit_code"),
    [
        ("ann", {}, "not_coordinator", 3),
        ("lead", {"topic": "t" * 501}, "too_long", 3),
        ("lead", {"max_message_chars": 0}, "bad_setting", 2),
        ("lead", {"roles": {"nobody": "lead"}}, "unknown_member", 2),
        ("lead", {"members": []}, "no_members", 2),
    ],
)
def test_a_refused_patch_stores_no_part_of_itself(work, actor, changes, code, exit_code):
    before = timeline(work)
    with refused(code, exit_code):
        work.room(actor).patch(title="New", **changes)
    assert timeline(work) == before


def test_replacing_the_members_keeps_the_coordinator_and_frees_the_tasks_of_the_rest(work):
    task = work.room("bob").tasks.add("Audit")
    work.room("bob").tasks.claim(task.id)
    work.fox("patch", "dev", "--members", "ann,cy", "--as", "lead")
    assert names(work) == ["lead", "ann", "cy"]
    assert (work.task(task.id).status, work.task(task.id).owner) == ("pending", None)


def test_leaving_is_announced_frees_tasks_and_cancels_debts(work):
    lead, bob = work.room("lead"), work.room("bob")
    owned, assigned, done = (lead.tasks.add(title).id for title in ("Owned", "Assigned", "Done"))
    bob.tasks.claim(owned)
    lead.tasks.assign(assigned, "bob")
    bob.tasks.claim(done)
    bob.tasks.complete(done)
    lead.send("Well?", to="bob", reply_expected=True, ack_required=True)
    assert work.fox("leave", "dev", "--as", "bob").stdout.splitlines() == [
        "bob left dev.",
        f"Released {owned} pending: Owned",
        f"Released {assigned} pending: Assigned",
    ]
    assert timeline(work)[-1] == "bob left"
    assert work.task(done).status == "completed"
    with refused("unknown_member", 2):
        lead.send("Hello?", to="bob")
    bob.join()
    assert lead.status().owed == []


def test_a_low_limit_on_messages_traps_no_member_and_no_task(work):
    task = work.room("bob").tasks.add("Audit")
    work.room("lead").patch(max_message_chars=3)
    assert work.room("bob").tasks.claim(task.id).branch == "main"
    assert [released.id for released in work.room("bob").leave().released] == [task.id]


def test_a_stranger_cannot_leave(work):
    with refused("unknown_member", 2):
        work.room("cy").leave()
    assert names(work) == ["lead", "ann", "bob"]


def test_the_coordinator_hands_the_role_on(work):
    assert work.fox("coordinator", "set", "dev", "ANN", "--as", "lead").stdout == "ann coordinates dev.\n"
    assert work.room("ann").patch(title="Mine now").title == "Mine now"
    with refused("not_coordinator"):
        work.room("lead").patch(title="Still mine")
    with refused("unknown_member", 2):
        work.room("ann").set_coordinator("nobody")


def test_a_person_can_take_over_and_an_agent_cannot(work):
    with refused("not_coordinator"):
        work.room("ann").set_coordinator("ann", force=True)
    assert work.fox("coordinator", "set", "dev", ADA).stdout == f"{ADA} coordinates dev.\n"


def test_anyone_may_fill_the_place_of_a_coordinator_who_left(work):
    work.room("lead").leave()
    with refused("unknown_member", 2) as error:
        work.room("ann").send("Anyone?", to="@coordinator")
    assert "foxroom coordinator set dev" in error.value.hint
    assert work.room("ann").set_coordinator("bob").coordinator == "bob"


def test_a_binding_is_replaced_by_another_pane_kept_by_a_plain_join_and_removed_on_request(sandbox, work):
    def bound():
        binding = work.room().status().members[2].delivery_binding
        return binding and (binding.mux_pane_id, binding.health)

    first, second = sandbox.pane("cat"), sandbox.pane("cat")
    work.fox("join", "dev", "bob", "--backend", "tmux", "--pane-id", first.id)
    assert bound() == (first.id, "ok")
    work.room().join("bob", pane=second.id)
    work.room().join("bob")
    assert bound() == (second.id, "ok")
    assert work.git("status", "--porcelain") == ""
    work.fox("join", "dev", "bob", "--unbind")
    assert bound() is None


def test_a_pane_stands_for_one_member_of_a_room(sandbox, work):
    pane = sandbox.pane("cat")
    work.room().join("ann", pane=pane.id)
    work.room().join("bob", pane=pane.id)
    assert [member.id for member in work.room().status().members if member.delivery_binding] == ["bob"]
    assert work.warnings == [f"Pane {pane.id} was bound to ann, who now has no pane."]


@pytest.mark.parametrize("target", ["%99", "", "nowhere:7", ";"])
def test_a_pane_that_is_not_there_is_never_swapped_for_one_that_is(sandbox, work, target):
    sandbox.pane("cat")
    with refused("unknown_pane", 2):
        work.room().join("cy", pane=target)
    assert names(work) == ["lead", "ann", "bob"]
