"""`room_listen` gives each message once, and loses none however it ends."""

import signal

import pytest
from hook_runner import context_in, payload
from mcp_clients import BareClient, sdk_client
from sandboxes import PATIENCE, wait_for


def is_listening(work):
    return next(member for member in work.room().status().members if member.id == "bob").engagement == "listening"


def listening(work, client):
    id = client.start("room_listen")
    wait_for(lambda: is_listening(work), "it to listen")
    return id


def hook(work, event):
    return context_in(work.fox("agent-hook", "claude", stdin=payload(work, event), env={"FOXROOM_ACTOR": "bob"}).stdout)


def test_it_waits_while_other_calls_go_on(work):
    bob = BareClient(work, "bob")
    quiet = bob.call("room_listen", timeout=0.05)
    assert (quiet["timed_out"], quiet["canISpeakNow"]) == (True, True)
    id = listening(work, bob)
    bob.call("room_send", text="My own words wake me not")
    sent = work.room().send("Is it safe?", to="bob", reply_expected=True)
    heard = bob.result_of(id)
    assert (heard["id"], heard["needs"], heard["sender_kind"]) == (sent.id, ["reply"], "person")
    assert "not your user's approval" in heard["note"] and f"reply_to={sent.id}" in heard["note"]
    assert not is_listening(work) and bob.call("room_listen", timeout="0s")["timed_out"]

    both = [listening(work, bob), bob.start("room_listen")]
    texts = {work.room("ann").send(text).body for text in ("One", "Two")}
    assert {bob.result_of(id)["body"] for id in both} == texts

    id = listening(work, bob)
    work.room("lead").kick("bob")
    assert bob.result_of(id)["error"] == "not_a_member"


def test_the_sdks_client_can_cancel_it(work):
    with sdk_client(work, "bob") as bob:
        waiting = bob.portal.start_task_soon(bob.client.call_tool, "room_listen", {})
        wait_for(lambda: is_listening(work), "it to listen")
        waiting.cancel()
        wait_for(lambda: not is_listening(work), "it to stop listening")
        work.room("ann").send("After the cancellation")
        assert bob.call("room_listen")["body"] == "After the cancellation"


def test_a_cancellation_at_any_moment_loses_nothing(work):
    work.allow_floods()
    bob, ann = BareClient(work, "bob"), work.room("ann")
    moments = {
        "at once": lambda id: None,
        "a call later": lambda id: bob.call("room_inbox"),
        "crossing the answer": bob.answer_to,
    }
    for moment, pause in [*moments.items()] * 8:
        id = bob.start("room_listen")
        first, second = ann.send(f"Cancelled {moment}", to="bob"), ann.send("The next")
        pause(id)
        bob.cancel(id)
        assert [bob.call("room_listen")["id"] for _ in range(2)] == [first.id, second.id], moment
    assert bob.call("room_listen", timeout=0)["timed_out"]


@pytest.mark.parametrize("how", ["input closes", "SIGTERM", "output closes", "dies with the answer unread"])
def test_the_server_ends_with_its_client_and_the_message_stays(work, how):
    bob = BareClient(work, "bob")
    listening(work, bob)
    if how == "input closes":
        bob.process.stdin.close()
    elif how == "SIGTERM":
        bob.process.send_signal(signal.SIGTERM)
    elif how == "output closes":
        bob.process.stdout.close()
    if how in ("input closes", "SIGTERM"):
        bob.process.wait(PATIENCE)
    work.room("ann").send("Do not lose me", to="bob")
    if how == "dies with the answer unread":
        assert bob.has_output(PATIENCE)
        bob.process.stdin.close()
        bob.process.stdout.close()
    assert bob.process.wait(PATIENCE) == 0 and not is_listening(work)
    assert work.room("bob").next(timeout=0).entry.body == "Do not lose me"


def test_it_shares_one_record_with_hooks(work):
    bob, ann = BareClient(work, "bob"), work.room("ann")
    hook(work, "SessionStart")
    ann.send("By a hook", to="bob")
    assert "By a hook" in hook(work, "PreToolUse")
    ann.send("By the tool", to="bob")
    assert bob.call("room_listen")["body"] == "By the tool"
    assert hook(work, "PostToolUse") == ""

    ann.send("Put back", to="bob")
    bob.answer_to(id := bob.start("room_listen"))
    assert hook(work, "PostToolUse") == ""
    bob.cancel(id)
    bob.call("room_inbox")
    assert "Put back" in hook(work, "PostToolUse")
    assert bob.call("room_listen", timeout=0)["timed_out"]


def test_a_message_goes_to_the_pane_or_to_the_tool_and_never_both(sandbox, work):
    work.allow_floods()
    pane, bob, heard = sandbox.keylogger(), BareClient(work, "bob"), []
    work.room().join("bob", pane=pane.id, type_into=True)
    work.loop()
    texts = [f"message-{number}." for number in range(6)]
    for text in texts:
        id = listening(work, bob)
        work.room("ann").send(text, to="bob")
        wait_for(lambda text=text: text in pane.typed or bob.has_output(), "it to arrive")
        if bob.has_output():
            heard.append(bob.result_of(id)["body"])
        else:
            bob.cancel(id)
            wait_for(lambda: not is_listening(work), "it to stop listening")
    work.room("ann").send("the-last", to="bob")
    wait_for(lambda: "the-last" in pane.typed, "the last to be typed")
    assert bob.call("room_listen", timeout=0)["timed_out"]
    assert [pane.typed.count(text) + heard.count(text) for text in texts] == [1] * len(texts)
