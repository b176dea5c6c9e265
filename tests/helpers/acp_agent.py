"""An agent that speaks the Agent Client Protocol and has no model. Words in a prompt say what it does.

Each step is a line of JSON in $HOME/turns-<its name>. $HOME/trouble makes it misbehave once, as it starts.
"""

import json
import os
import signal
import sys
from pathlib import Path

from stand_in_agent import log

COMMAND = [sys.executable, "-S", __file__]
_OPTIONS = [{"optionId": kind, "name": kind, "kind": kind} for kind in ("allow_always", "allow_once", "reject_once")]


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def update(**news):
    send(method="session/update", params={"sessionId": "s1", "update": news})


def trouble(name):
    cue = Path.home() / "trouble"
    if has_it := cue.exists() and cue.read_text() == name:
        cue.unlink()
    return has_it


def take_turn(id, text):
    """Returns why the turn has ended, or None while it goes on."""
    log(turn=text)
    if trouble("dies"):
        sys.exit("out of memory")
    if trouble("hangs"):
        signal.pause()
    if trouble("fails"):
        send(id=id, error={"code": -32603, "message": "Overloaded"})
    elif "RUN " in text:
        call = {"toolCallId": "t1", "title": "Shell", "kind": "execute"}
        update(sessionUpdate="tool_call", **call, rawInput={"command": text.rpartition("RUN ")[2]})
        send(
            id="asked",
            method="session/request_permission",
            params={"sessionId": "s1", "toolCall": call, "options": _OPTIONS},
        )
    elif "WORK" not in text:
        print("Loading \x1b[2J plugins", flush=True)
        update(sessionUpdate="agent_message_chunk", content={"type": "text", "text": "Done \x1b]0;title\x07here."})
        return "end_turn"
    return None


def main():
    for line in sys.stdin:
        message = json.loads(line)
        method, id, given, reason = message.get("method"), message.get("id"), message.get("params"), None
        if method == "initialize" and not trouble("is silent"):
            send(id=id, result={"protocolVersion": 1, "agentCapabilities": {"loadSession": True}})
        elif method == "session/new" and trouble("is logged out"):
            send(id=id, error={"code": -32000, "message": "Authentication required"})
        elif method in ("session/new", "session/load"):
            log(session=[method, given["mcpServers"]], folder=os.getcwd())
            send(id=id, result={"sessionId": "s1"})
        elif method == "session/prompt":
            turn, reason = id, take_turn(id, given["prompt"][0]["text"])
        elif method == "session/cancel":
            reason = "cancelled"
        elif method is None:
            log(outcome=message["result"]["outcome"].get("optionId"))
            reason = "end_turn"
        if reason:
            send(
                id=turn,
                result={"stopReason": reason, "usage": {"totalTokens": 100, "inputTokens": 90, "outputTokens": 10}},
            )


if __name__ == "__main__":
    main()
