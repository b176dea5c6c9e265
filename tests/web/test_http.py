"""The routes of `foxroom serve`, which answer as the command line does."""

import re
from urllib.parse import quote

import jsonschema
import openapi_spec_validator
from planning import planned
from sandboxes import message, wait_for
from serving import DEV, running_server  # noqa: F401

from foxroom import to_data


def ids(items):
    return [item["id"] for item in items]


def test_a_conversation_has_the_shapes_of_the_command_line(work, server):
    bob = server.as_member("bob")
    asked = server.post(f"{DEV}/messages", {"text": "Safe?\u2028 é", "to": "bob", "reply_expected": True}, expect=201)
    assert bob.get(f"{DEV}/inbox") == work.json("inbox", "dev", "--as", "bob")
    answer = bob.post(f"{DEV}/messages?workspace_id=/elsewhere", {"body": "Yes", "reply-to": asked["id"][:6]})
    assert (answer["sender"], answer["thread"]) == ("bob", asked["id"])
    assert server.get(f"{DEV}/messages?thread={answer['id']}") == [asked, answer]
    assert server.get(f"{DEV}/messages/{asked['id']}") == asked
    assert server.get(f"{DEV}/messages/{asked['id']}/receipt") == work.json("receipt", "dev", asked["id"])
    for path, command in {
        "/api/rooms": ["ls"],
        "/api/search?q=safe&room=dev": ["search", "dev", "safe"],
        DEV: ["info", "dev"],
        f"{DEV}/status?verbose": ["status", "dev", "--verbose"],
        f"{DEV}/loop": ["loop", "status", "dev"],
        f"{DEV}/messages": ["read", "dev"],
    }.items():
        assert server.get(path) == work.json(*command), path
    assert server.get("/api/me") == {
        "id": "lead",
        "kind": "agent",
        "read_only": False,
        "project": "work",
        "rooms": ["dev"],
        "clone": bob.get("/api/me")["clone"],
    }


def test_looking_changes_nothing_and_marking_read_leaves_debts(work, server):
    bob, lead = server.as_member("bob"), work.room("lead")
    told, asked, _ = lead.send("FYI", to="bob"), lead.send("Sure?", to="bob", ack_required=True), lead.send("All")

    def state():
        return {file.name: file.stat().st_mtime_ns for file in (work.state_folder / "local").glob("*bob*")}

    before = state()
    for path in ("messages", "messages?unread", "inbox", "status", "members", "tasks", f"messages/{told.id}"):
        bob.get(f"{DEV}/{path}")
    (counted,) = bob.get("/api/unread")
    assert state() == before
    assert (counted["unread"], counted["needs"]) == (3, 2)
    assert bob.post(f"{DEV}/messages/read", {"ids": [told.id]})["unread"] == 2
    assert bob.post(f"{DEV}/messages/read", {"all": True})["unread"] == 0
    assert ids(bob.get(f"{DEV}/inbox")) == [asked.id]
    bob.post(f"{DEV}/messages/{asked.id}/ack")
    assert bob.get(f"{DEV}/inbox") == []
    later = lead.send("Later")
    assert bob.get("/api/unread") == [{"room": "dev", "unread": 1, "capped": False, "needs": 0, "last_entry": later.id}]


def test_each_list_is_paged_with_no_gap_or_repeat(work, server):
    work.allow_floods()
    ann, first = work.room("ann"), work.room("ann").send("word root")
    for n in range(7):
        ann.send(f"word {n}", to="lead", reply_to=first.id, stream="ci", priority=1 + n % 3)
        ann.tasks.add(f"Task {n}")
        ann.reminders.add("bob", f"Again {n}")
        work.room("lead").epics.start(f"Epic {n}")
        work.project("ann").create_room(f"room/{n}")
    work.add_segment("late", message("late", "word from long ago", to="lead"))
    forwards = ["/api/rooms?", "/api/peers?", "/api/search?q=word&", f"{DEV}/messages?after={first.id}&"]
    forwards += [
        f"{DEV}/{name}" for name in ("inbox?", "tasks?", "epics?", "reminders?", "members?", "messages?unread=1&")
    ]
    forwards += [f"{DEV}/messages?thread={first.id}&after={first.id}&"]
    backwards = [f"{DEV}/messages?{query}" for query in ("", "stream=ci&", "from=ann&", f"thread={first.id}&")]
    for path in forwards + backwards:
        pages = list(server.pages(f"{path}limit=2"))
        assert len(pages) > 1 and all(len(page) == 2 for page in pages[:-1]) and pages[-1], path
        in_order = pages[::-1] if path in backwards else pages
        paged, whole = [id for page in in_order for id in ids(page)], ids(server.get(f"{path}limit=1000"))
        assert sorted(paged) == sorted(whole) if "inbox" in path else paged == whole, path  # that sorts each page


def test_paging_goes_on_when_the_last_item_seen_has_left_its_list(work, server):
    ann = work.room("ann")
    for n in range(3):
        ann.reminders.add("lead", f"Number {n}")
        ann.tasks.add(f"Task {n}")
    for listing, remove in (
        ("tasks", "tasks/{}/cancel"),
        ("reminders", "reminders/{}/cancel"),
        ("inbox", "messages/{}/ack"),
    ):
        seen = []
        for page in server.pages(f"{DEV}/{listing}?limit=1"):
            seen += [server.post(f"{DEV}/{remove.format(id)}") for id in ids(page)]
        assert len(seen) == 3, listing


def test_what_only_a_lead_may_do_to_a_story_is_forbidden_to_others(work, server):
    story = work.room("lead").stories.add(planned(work).milestone, "Cap", owner="bob").id
    answer = server.as_member("ann").post(f"{DEV}/tasks/{story}/reclaim", {"reason": "Mine"}, expect=403)
    assert (answer["error"], "only the coordinator, the epic's owner or a person may" in answer["message"]) == (
        "not_lead",
        True,
    )


def test_a_task_goes_through_its_actions(work, server):
    ann, tasks = server.as_member("ann"), f"{DEV}/tasks"
    task = f"{tasks}/{ann.post(tasks, {'title': 'Audit', 'description': 'All'}, expect=201)['id']}"
    assert ann.post(f"{task}/assign", {"to": "ann"}, expect=403)["error"] == "not_coordinator"
    assert server.post(f"{task}/assign", {"to": "ann"})["assignee"] == "ann"
    assert ann.post(f"{task}/complete", expect=409)["error"] == "wrong_state"
    assert ann.post(f"{task}/claim")["owner"] == "ann"
    assert ann.post(f"{task}/block", {}, expect=400)["message"] == "`reason` is missing."
    assert ann.post(f"{task}/touch", {"to": "bob"}, expect=400)["error"] == "unknown_field"
    assert "complete" in ann.post(f"{task}/compleet", expect=404)["hint"]
    ann.post(f"{task}/comment", {"body": "Nearly"})
    done = ann.post(f"{task}/complete", {"notes": "changed: all"})
    assert ann.get(task) == work.json("task", "show", "dev", done["id"])
    assert (ann.get(tasks), ann.get(f"{tasks}?status=completed,canceled")) == ([], [done])
    assert "completed" in work.task_file(done["id"]).read_text()


def test_the_graph_and_the_plans_are_those_of_the_command_line(work, server):
    ann, tasks = server.as_member("ann"), f"{DEV}/tasks"
    epic = server.post(f"{DEV}/epics", {"title": "Retries", "scope": "client"}, expect=201)["id"]
    first = ann.post(tasks, {"title": "First", "priority": 4, "labels": ["bug", "ui"]})["id"]
    second = ann.post(tasks, {"title": "Second", "priority": 1, "depends_on": first})["id"]
    assert ann.post(f"{tasks}/{first}/edit", {"depends_on": [second]}, expect=409)["hint"]
    assert ann.post(f"{tasks}/{first}/edit", {"remove_labels": ["ui"]})["labels"] == ["bug"]
    for path, command in {
        "tasks?ready&label=bug&priority=4": ["task", "list", "dev", "--ready", "--label", "bug"],
        "tasks/next": ["task", "next", "dev"],
        "epics": ["epic", "list", "dev"],
        f"epics/{epic}": ["epic", "show", "dev", epic],
        f"epics/{epic}/next": ["epic", "next", "dev", epic],
        f"epics/{epic}/resume": ["epic", "resume", "dev", epic],
    }.items():
        assert ann.get(f"{DEV}/{path}") == work.json(*command, "--as", "ann"), path
    assert ann.post(f"{tasks}/next")["id"] == first
    assert "complete" in ann.get(f"{tasks}/{first}/actions")
    assert server.as_member("ann", read_only=True).get(f"{tasks}/{first}/actions") == []
    assert [ids(column["tasks"]) for column in ann.get(f"{DEV}/board")][:2] == [[second], [first]]


def test_the_coordinator_governs_the_room(work, server):
    ann = server.as_member("ann")
    asked = work.room("ann").send("Well?", to="bob", ack_required=True)
    changes = [
        ("PATCH", f"{DEV}/loop", {"pulse_interval": "1h", "reply_stale_after": 90}),
        ("PATCH", DEV, {"topic": "Retries", "roles": {"bob": "reviewer"}}),
        ("POST", f"{DEV}/messages/resolve", {"all": True, "only": "ack"}),
        ("POST", f"{DEV}/messages/resolve", {"id": asked.id}),
        ("POST", f"{DEV}/members", {"name": "cy", "role": "observer"}),
        ("DELETE", f"{DEV}/members/bob", None),
        ("PUT", f"{DEV}/coordinator", {"name": "ann"}),
    ]
    for change in changes:
        assert "coordinator" in ann.call(*change, expect=403)["message"], change
        server.call(*change)
    loop = ann.get(f"{DEV}/loop")
    assert (loop["pulse_interval"], loop["reply_stale_after"], loop["last_delivery_trace"]) == ("1h", "1m30s", None)
    assert ann.get(f"{DEV}/coordinator")["coordinator"] == "ann"
    assert ids(ann.get(f"{DEV}/members")) == ["lead", "ann", "cy"]


def test_names_may_hold_slashes_and_signs(work, server):
    for name in ("platinum/dev", "dev/status"):
        server.post("/api/rooms", {"name": name}, expect=201)
    for spelled in ("platinum/dev", "platinum%2Fdev"):
        assert server.post(f"/api/rooms/{spelled}/messages", {"text": spelled})["room"] == "platinum/dev"
        assert server.get(f"/api/rooms/{spelled}")["id"] == "platinum/dev"
    assert "lanes" in server.get(f"{DEV}/status")
    assert server.get("/api/rooms/dev%2Fstatus")["id"] == server.get(f"{DEV}/status/status")["id"] == "dev/status"
    for name in ("tmux:main:%71", "ada+x@example.com"):
        work.room().join(name)
        assert server.get(f"{DEV}/members/{quote(name, safe='')}")["id"] == name
    assert "Did you mean dev" in server.get("/api/rooms/deb/messages", expect=404)["hint"]
    assert server.request("DELETE", f"{DEV}/messages").headers["Allow"] == "GET, POST"


def test_a_binding_moves_and_its_pane_can_be_previewed(work, server, sandbox):
    shown, other = sandbox.pane("sh", "-c", "echo on-screen; exec cat"), sandbox.keylogger()
    work.room().join("bob", pane=shown.id)
    bob, member = server.as_member("bob"), f"{DEV}/members/bob"
    wait_for(lambda: "on-screen" in server.get(f"{member}/screen")["lines"], "the pane's text")
    assert work.json("mux", "type", "bob", "x", "--as", "lead", expect=3)["error"] == "read_first"
    found = bob.get(member)
    assert not {"backend", "pane_id", "transport_endpoint", "transport_kind"} & found.keys()
    place = {"mux_pane_id": other.id, "mux_session": None}
    moved = bob.call("PUT", f"{member}/binding", {"delivery_binding": found["delivery_binding"] | place})
    assert moved["delivery_binding"] == to_data(work.room().status().members[2].delivery_binding)
    assert moved["delivery_binding"]["mux_pane_id"] == other.id
    assert bob.call("PUT", f"{member}/transport", {}, expect=404)["error"] == "unknown_route"
    assert bob.call("PUT", f"{member}/binding", {"delivery_binding": None})["delivery_binding"] is None
    assert server.get(f"{member}/screen", expect=404)["error"] == "unknown_pane"


def test_the_openapi_document_is_valid_and_true_of_the_answers(work, task, server):
    document = server.get("/api/openapi.json")
    openapi_spec_validator.validate(document)
    assert server.get("/openapi.json") == document
    work.room("ann").reminders.add("lead", "Audit it", ack_required=True)
    checked = 0
    for path, operations in document["paths"].items():
        url = path.format(room="dev", id=task, actor="ann", action="claim")
        answer = "get" in operations and not path.endswith("events") and server.request("GET", url)
        if answer and answer.status == 200:
            schema = operations["get"]["responses"]["200"]["content"]["application/json"]["schema"]
            jsonschema.validate(answer.data, schema | {"components": document["components"]})
            checked += 1
    assert checked >= 18


def test_no_field_of_any_route_can_be_given_a_value_that_fails_the_server(work, task, server):
    odd = [None, True, -1, 10**30, 1.5, "", " ", "\0", "../x", "é\n", [], [None], ["\0"], {}, {"\0": "\0"}]
    plain = {
        "text": "Hi",
        "title": "T",
        "to": "ann",
        "name": "ann",
        "q": "x",
        "texts": [],
        "question": "x",
        "milestone": "x",
        "state": "done",
        "remedy": "ack",
        "delivery_binding": None,
    }
    work.allow_floods()
    connection = server.connect()

    def check(method, url, body=None):
        response = server.start(method.upper(), url, body, connection=connection)
        content = response.read()
        assert response.status < 300 or (response.status < 500 and b'"hint"' in content), (method, url, body, content)

    for path, operations in server.get("/openapi.json")["paths"].items():
        for method, operation in operations.items():
            if path.endswith("events") or method == "delete":
                continue
            url = path.format(room="dev", id=task, actor="ann", action="edit")
            for name in re.findall(r"{\w+}", path):
                for word in ("%00", "%ff", "%2e%2e%2f", "x" * 300):
                    check(method, path.replace(name, word).format(room="dev", id=task, actor="ann", action="edit"))
            for name in (one["name"] for one in operation["parameters"] if one["in"] == "query"):
                for word in ("", "0", "%00", "%ff", "9" * 30, "%C2%B2"):
                    check(method, f"{url}?{name}={word}{'&q=x' * ('search' in url and name != 'q')}")
            if body := operation.get("requestBody"):
                schema = body["content"]["application/json"]["schema"]
                needed = {name: plain[name] for name in schema["required"]}
                for name in schema["properties"]:
                    for value in odd:
                        check(method, url, needed | {name: value})


def test_a_bad_body_is_explained_and_stores_nothing(work, server):
    for body, code in {
        b"{": "bad_json",
        b"[1]": "bad_json",
        b"\xff": "bad_json",
        b"[" * 100_000: "bad_json",
        b'{"text": NaN}': "bad_json",
        b'{"text": "\\ud800"}': "not_utf8",
        b"": "missing_field",
        b'{"text": 1}': "bad_field",
        b'{"text": "a", "body": "b"}': "bad_field",
        b'{"text": "a", "too": "bob"}': "unknown_field",
        b'{"text": "a", "priority": 9}': "bad_priority",
    }.items():
        assert server.post(f"{DEV}/messages", body, expect=400)["error"] == code, body[:40]
    assert server.post(f"{DEV}/messages?to=bob", {"text": "a"}, expect=400)["error"] == "unknown_field"
    assert server.post(f"{DEV}/messages", {"text": "a" * 16_001}, expect=413)["error"] == "too_long"
    assert server.post(f"{DEV}/messages", {"text": f"See {server.url}"}, expect=422)["error"] == "secret"
    assert work.messages() == []
    work.room("lead").patch(rate_limit=1)
    server.post(f"{DEV}/messages", {"text": "One"})
    assert server.post(f"{DEV}/messages", {"text": "Two"}, expect=429)["error"] == "rate_limited"


def test_fields_may_be_spelled_as_on_the_command_line(work, task, server):
    assert server.post(f"{DEV}/reminders", {"name": "bob", "text": "Well?"}, expect=201)["to"] == "bob"
    assert server.call("PATCH", f"{DEV}/tasks/{task}", {"criterion": "It holds"})["criteria"] == ["It holds"]
    work.add_segment("long", *(message(f"m{number}x", "text") for number in range(60)))
    assert server.get(f"{DEV}/messages?all=true") == work.json("read", "dev", "--all")
