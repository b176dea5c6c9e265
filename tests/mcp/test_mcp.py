"""An agent uses a room through MCP tools."""

import json
import os
import sys

import jsonschema
import pytest
from mcp_clients import BareClient, sdk_client
from sandboxes import message

from foxroom.core.errors import suggest
from foxroom.mcp.hints import in_tools
from foxroom.mcp.results import bounded

TURN = ("replyMode", "myRoleInTurn", "canISpeakNow", "canSpeak")


def turn_in(result):
    return tuple(result[name] for name in TURN)


def bodies(result):
    return [entry["body"] for entry in result["result"] if entry["type"] == "message"]


@pytest.mark.parametrize("version", ["2024-11-05", "2025-11-25"])
def test_the_tools_are_typed_and_brief_for_clients_of_any_age(work, version):
    client = BareClient(work, "ann", version=version)
    assert client.greeting["protocolVersion"] == version and "room_join" in client.greeting["instructions"]
    answer = client.answer_to(client.request("tools/list", {}))
    assert len(json.dumps(answer, separators=(",", ":"))) < 12_000
    tools = {tool["name"]: tool for tool in answer["result"]["tools"]}
    for tool in tools.values():
        jsonschema.Draft202012Validator.check_schema(tool["inputSchema"])
        assert all("type" in argument for argument in tool["inputSchema"]["properties"].values())
    assert tools["room_set_mode"]["inputSchema"]["properties"]["mode"]["enum"] == ["open", "sequential", "moderator"]
    assert tools["room_listen"]["inputSchema"]["properties"]["timeout"]["default"] == 45
    readers = {name for name, tool in tools.items() if tool["annotations"].get("readOnlyHint")}
    assert readers == {"room_status", "room_list_messages", "room_inbox", "room_search", "room_listen"}
    assert client.call("room_send", room="dev", text="Hello")["sent"]


def test_an_agent_joins_is_asked_answers_and_leaves(work):
    with sdk_client(work) as cy:
        joined = cy.call("room_join", room="dev", name="cy", role="reviewer")
        assert (joined["id"], joined["kind"], joined["role"]) == ("cy", "agent", "reviewer")
        assert turn_in(joined) == ("open", "open", True, True)
        cursor = cy.call("room_list_messages")["cursor"]
        question = work.room("ann").send("Is the retry path safe?\n\u2028`$x` 🦊", to="cy", reply_expected=True)
        notice = work.room("ann").send("[DECISION] Five retries", to="cy", ack_required=True)
        assert [entry["id"] for entry in cy.call("room_inbox")["result"]] == [question.id, notice.id]
        assert bodies(cy.call("room_list_messages", since=cursor)) == [question.body, notice.body]
        assert bodies(cy.call("room_list_messages", marker="DECISION", **{"from": "ann"})) == [notice.body]

        answer = cy.call("room_send", text="Not yet.", reply_to=question.id[:6], priority=2, subject=None)
        assert (answer["sent"], answer["sender"], answer["thread"], answer["priority"]) == (True, "cy", question.id, 2)
        cy.call("room_ack", id=notice.id)
        assert cy.call("room_inbox")["result"] == []
        found = cy.call("room_search", query="retr*", limit=1)
        assert (bodies(found), found["more"]) == ([notice.body], True)

        assert cy.call("room_create", room="side", title="Side")["coordinator"] == "cy"
        assert "dev, side" in cy.refusal("room_status", "which_room")["message"]
        assert [room["id"] for room in cy.call("room_status", all=True)["result"]] == ["dev", "side"]
        assert cy.call("room_leave", room="dev")["id"] == "cy"
        assert cy.call("room_status")["id"] == "side"
    assert [member.id for member in work.room().info().members] == ["lead", "ann", "bob"]


def test_turns_are_reported_and_kept(work):
    lead, ann = BareClient(work, "lead"), BareClient(work, "ann")
    assert "room_send(room=dev" in ann.refusal("room_set_mode", "not_coordinator", mode="sequential")["hint"]
    assert lead.call("room_set_mode", mode="sequential", lead="bob")["replyMode"] == "sequential"
    work.room().send("Who has an idea?")
    assert turn_in(ann.call("room_list_messages")) == ("sequential", "queued", False, False)
    refused = ann.refusal("room_send", "not_your_turn", text="Me")
    assert refused["sent"] is False and refused["hint"].endswith("room_listen(room=dev)")
    assert lead.call("room_skip_current")["status"] == "skipped"
    assert turn_in(ann.call("room_join", room="dev")) == ("sequential", "supplement", True, True)
    assert ann.call("room_send", text="Me")["roleAtSend"] == "supplement"

    lead.call("room_set_mode", mode="moderator", moderator="bob")
    for host, role in (("lead", "host_directed"), ("bob", "assignee")):
        ann.call("room_list_messages")
        lead.call("room_direct_invoke", name="ann", text="What did it show?", sender=host)
        heard = ann.call("room_listen")
        assert (heard["roleAtSend"], heard["notes"], heard["canISpeakNow"]) == (role, "What did it show?", True)
        ann.call("room_send", text=f"An answer to {host}")
        ann.refusal("room_send", "not_your_turn", text="And another")

    lead.call("room_set_mode", mode="open")
    work.room("lead").turns.mute("ann")
    assert ann.refusal("room_send", "muted", text="Hello?")["sent"] is False
    assert not ann.call("room_list_messages")["canSpeak"] and not ann.call("room_listen", timeout=0)["canSpeak"]
    work.room("lead").turns.unmute("ann")
    assert ann.call("room_listen", timeout=0)["canSpeak"]


def test_a_client_is_never_taken_for_the_git_user(sandbox, work):
    client = BareClient(work)
    assert "room_join" in client.refusal("room_send", "no_name", text="Who am I?")["hint"]
    client.refusal("room_create", "no_name", room="side")
    assert turn_in(client.call("room_list_messages")) == ("open", None, True, True)
    assert client.call("room_send", text="For ann", sender="ann")["sender"] == "ann"
    client.refusal("room_join", "bad_name", room="dev", name="no name")
    client.refusal("room_inbox", "no_name")

    pane = sandbox.pane("cat")
    in_pane = {"TMUX": sandbox.tmux("display-message", "-p", "#{socket_path},#{pid},0"), "TMUX_PANE": pane.id}
    client = BareClient(work, env=in_pane)
    work.room().join(pane=pane.id)
    assert client.call("room_send", text="In the user's pane")["sender"] == f"tmux:0:{pane.id}"
    work.room().join("bob", pane=pane.id)
    assert client.call("room_send", text="In bob's pane")["sender"] == "bob"
    client.call("room_join", room="dev", name="cy")
    assert client.call("room_send", text="Under my own name")["sender"] == "cy"


def test_a_name_outlasts_the_server_and_is_known_to_the_sessions_commands(work):
    first, second, session = BareClient(work), BareClient(work), "0123456789abcdef"
    first.meta = second.meta = {"threadId": session}
    first.call("room_join", room="dev", name="cy")
    work.fox("join", "dev", "dee", env={"CODEX_THREAD_ID": "another-session"})
    assert second.call("room_send", text="Back again")["sender"] == "cy"
    assert work.json("whoami", env={"CODEX_THREAD_ID": session})["id"] == "cy"


def test_it_starts_anywhere_and_says_what_is_missing(sandbox):
    (sandbox.root / "new").mkdir()
    (sandbox.root / "n\udce9w").symlink_to("new")
    client = BareClient(sandbox.outside, "ann", command=("foxroom", "mcp", "-C", "n\udce9w"))
    assert "git init" in client.refusal("room_status", "no_repository")["hint"]
    checkout = sandbox.repository("new")
    assert "foxroom init" in client.refusal("room_join", "not_initialized", room="dev")["hint"]
    checkout.fox("init")
    assert "room_create(room=ROOM)" in client.refusal("room_send", "unknown_room", text="Anyone?")["hint"]
    assert client.call("room_join", room="dev")["created_room"]


def test_bad_calls_are_refused_and_store_nothing(work):
    client = BareClient(work, "ann")
    for tool, code, arguments, said in (
        ("room_send", "bad_arguments", {}, "`text` is missing"),
        ("room_send", "bad_arguments", {"text": "x", "replyto": "x"}, "Did you mean reply_to"),
        ("room_send", "bad_arguments", {"text": 5}, "`text` must be a string"),
        ("room_send", "bad_arguments", {"text": "x", "to": ["bob"]}, "`to` must be a string"),
        ("room_send", "bad_arguments", {"text": "x", "reply_expected": "no"}, "true or false"),
        ("room_send", "bad_arguments", {"text": "x", "priority": True}, "a whole number"),
        ("room_send", "bad_arguments", {"text": "x", "room": 1}, "`room` must be a string"),
        ("room_send", "bad_arguments", {"text": "x", "as": "bob", "sender": "cy"}, "twice"),
        ("room_send", "bad_kind", {"text": "x", "kind": "qestion"}, "Did you mean question"),
        ("room_send", "unknown_member", {"text": "x", "to": "bobb"}, "room_status(room=dev)"),
        ("room_send", "unknown_room", {"text": "x", "room": "../dv"}, "room_status(all=true)"),
        ("room_send", "too_long", {"text": "x" * 20_000}, "Shorten"),
        ("room_send", "secret", {"text": "ghp_" + "aB3" * 12}, "`allow_secret`"),
        ("room_listen", "unknown_member", {"sender": "cy"}, "room_join"),
        ("room_join", "bad_arguments", {"name": "cy"}, "`room` is missing"),
        ("room_listen", "bad_duration", {"timeout": -1}, "`timeout`"),
        ("room_listen", "bad_arguments", {"timeout": [1]}, "a number"),
        ("room_list_messages", "bad_arguments", {"limit": 0}, "`limit` should be greater"),
        ("room_status", "bad_arguments", {"only": [1]}, "a list of strings"),
        ("room_task", "bad_action", {}, "Use one of: add"),
        ("room_task", "bad_action", {"action": "clam"}, "Did you mean claim"),
        ("room_task", "bad_arguments", {"action": "add", "title": "x", "to": "bob"}, "action=add takes"),
        ("room_sned", "unknown_tool", {}, "Did you mean room_send"),
    ):
        refused = client.refusal(tool, code, **arguments)
        assert said in f"{refused['message']} {refused['hint']}", refused
    client.process.stdin.write(b"not json\n\xff\n[]\n\n")
    assert "error" in client.answer_to(client.start("room_send", text="half \ud800"))
    assert (work.messages(), work.room().tasks.list()) == ([], [])
    assert (
        client.call("room_task", action="add", title="Audit", to="", all=False, wait_for_previous=True)["title"]
        == "Audit"
    )


def test_calls_that_are_piped_in_are_all_answered_in_order(work):
    work.allow_floods()
    client, texts = BareClient(work, "ann"), [f"Number {number}" for number in range(30)]
    ids = [client.start("room_send", text=text) for text in texts]
    client.process.stdin.close()
    assert [client.result_of(id)["body"] for id in ids] == texts == work.messages()
    assert client.process.wait() == 0


def test_warnings_reach_the_caller_and_long_results_are_cut(work):
    long = [message(f"m{number}", "word " * 3000, clock=number) for number in range(1, 60)]
    segment = work.add_segment("long", *long)
    client = BareClient(work, "bob")
    listed = client.call("room_list_messages")
    assert len(json.dumps(listed)) < 70_000 and len(listed["result"]) == 50 and listed["more"]
    assert bodies(listed)[0].endswith("more characters)") and "too long" in listed["warnings"][0]
    assert bodies(client.call("room_list_messages", thread="m30")) == [long[29]["body"]]
    deep = message("deep", "Odd", to="bob", extra=json.loads("[" * 60 + "]" * 60), big=10**400)
    work.add_segment("odd", deep)
    segment.with_name("torn.jsonl").write_text("{\n")
    needed = client.call("room_inbox")
    assert bodies(needed) == ["Odd"] and "torn.jsonl" in needed["warnings"][0]


def test_a_long_history_is_cut_in_the_middle():
    data, why = bounded({"description": "x" * 9000, "history": [{"id": number} for number in range(9000)]})
    assert why and len(data["description"]) == 9000
    assert data["history"][24:27] == [{"id": 24}, "… (8950 more)", {"id": 8975}]


@pytest.mark.parametrize(
    ("hint", "told"),
    [
        ("See: " + suggest("read", "dev") + ".", "See: room_list_messages(room=dev)."),
        (suggest("send", "dev", "TEXT", to="@coordinator"), "room_send(room=dev, text=TEXT, to=@coordinator)"),
        ("(" + suggest("task list", "dev", all=True) + "), or", "(room_task(action=list, room=dev, all=true)), or"),
        (
            "Try " + suggest("task block", "a/b", "t1", reason="TEXT", as_="ann") + " now",
            "Try room_task(action=block, room=a/b, id=t1, reason=TEXT) now",
        ),
        (
            suggest("interview verify", "dev", "a1", "accept|reject", "NOTES"),
            "room_interview(action=verify, room=dev, answer=a1, verdict=accept|reject, notes=NOTES)",
        ),
        (suggest("story state", "dev", "s1", "done"), "room_agile(action=story_state, room=dev, story=s1, state=done)"),
        ("A title that says foxroom read dev", "A title that says foxroom read dev"),
        ("Ask another with --to NAME, or use --team.", "Ask another with `to` NAME, or use --team."),
        (suggest("join", "dev", "ann", no_read_only=True), "foxroom join dev ann --no-read-only"),
        ("Run: foxroom init (or: foxroom sync)", "Run: foxroom init (or: foxroom sync)"),
    ],
)
def test_a_hint_names_a_tool_where_one_does_the_job(hint, told):
    assert in_tools(hint) == told


def test_without_the_sdk_it_says_what_to_install(work):
    program = "import sys; sys.modules['mcp'] = None; from foxroom.__main__ import main; main()"
    said = work.run(sys.executable, "-c", program, "mcp", expect=1)
    assert said.stdout == "" and f"{os.fspath(sys.executable)} -m pip install '.[mcp]'" in said.stderr


def test_arguments_may_be_spelled_as_on_the_command_line(work):
    client = BareClient(work, "ann")
    assert client.call("room_status", room="dev", only="blocked, stale")["lanes"] == ["blocked", "stale"]
    assert client.call("room_task", action="add", title="Cap", label="bug,ui", criterion="Fast, always")["labels"] == [
        "bug",
        "ui",
    ]
    client.call("room_send", body="Hello", subject="Greeting")
    assert bodies(client.call("room_list_messages", all=True, subject="greeting")) == ["Hello"]
    assert work.room().tasks.list()[0].criteria == ("Fast, always",)
