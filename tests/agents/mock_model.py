"""A model on loopback that speaks the APIs of all three agent CLIs, and keeps what it is sent.

It is also their proxy, and forwards nothing.
"""

import itertools
import json
import threading
from collections import defaultdict, deque
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Request(NamedTuple):
    conversation: str  # all in it that the model did not say itself
    news: str  # the part since the model last spoke
    after_a_tool: bool
    tools: list  # as the CLI declared them
    system: str


class Step:
    """One answer: a text, a shell command to `run`, a `call` of an MCP tool, or the `use` of one of the CLI's own.

    A tool is given as (name, arguments). `run` may be a function of the request.
    """

    def __init__(self, say=None, *, run=None, call=None, use=None, outside_sandbox=False, held=False, fails=False):
        self.say, self.run, self.call, self.use, self.outside_sandbox = say, run, call, use, outside_sandbox
        self.fails = fails  # with an error that no CLI tries again
        self.request = None  # once it has been asked for
        self.released = threading.Event()
        if not held:
            self.released.set()


class MockModel(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = defaultdict(list)  # by CLI
        self._plans, self._steps, self._numbers = defaultdict(deque), [], itertools.count(1)
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def plan(self, cli, *steps):
        """Its next answers to that CLI. When there are none, it says a few words."""
        self._plans[cli].extend(steps)
        self._steps += steps
        return steps

    def close(self):
        for step in self._steps:
            step.released.set()
        self.shutdown()
        self.server_close()

    def answer(self, cli, body):
        number, step = next(self._numbers), Step()
        if body.get("tools"):  # a request for a title or the like has none
            step = self._plans[cli].popleft() if self._plans[cli] else step
            step.request = _request(body)
            self.requests[cli].append(step.request)
        step.released.wait()
        if step.fails:
            return None
        command = step.run(step.request) if callable(step.run) else step.run
        call = _shell_call(cli, command, step.outside_sandbox) if command else step.call and _mcp_call(cli, *step.call)
        if step.use:
            call = {"name": step.use[0]}, step.use[1]
        return list(_APIS[cli](number, step.say or f"mock reply {number}", call))


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def handle(self):
        with suppress(ConnectionError):  # an interrupted agent hangs up
            super().handle()

    def do_POST(self):
        if not self.path.startswith("/"):
            self.send_error(403)
            return
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        cli = "claude" if "/messages" in self.path else "codex" if "/responses" in self.path else "gemini"
        streams = body.get("stream") or "streamGenerate" in self.path
        events = self.server.answer(cli, body if streams else {})
        if events is None:
            self.send_error(400)
            return
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream" if streams else "application/json")
        self.end_headers()
        if not streams:
            self.wfile.write(json.dumps({"input_tokens": 10, "totalTokens": 10, **events[0]}).encode())
            return
        for event in events:
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())


def _request(body):
    earlier, news, after_a_tool = [], [], False
    for item in body.get("messages") or body.get("input") or body["contents"]:
        if item.get("role") in ("assistant", "model") or item.get("type") == "function_call":
            earlier, news, after_a_tool = earlier + news, [], False
            continue
        texts = list(_strings(item))
        news += texts
        after_a_tool |= not {"function_call_output", "tool_result", "run_shell_command"}.isdisjoint(texts)
    system = "\n".join(_strings([body.get(name) for name in ("system", "instructions", "systemInstruction", "tools")]))
    return Request("\n".join(earlier + news), "\n".join(news), after_a_tool, body["tools"], system)


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _strings(part)


def _shell_call(cli, command, outside_sandbox):
    if cli != "codex":
        return {"name": "Bash" if cli == "claude" else "run_shell_command"}, {"command": command}
    escalation = {"sandbox_permissions": "require_escalated", "justification": "May I?"} if outside_sandbox else {}
    return {"name": "exec_command"}, {"cmd": command, "yield_time_ms": 30_000, "login": False, **escalation}


def _mcp_call(cli, tool, arguments):
    names = {
        "claude": {"name": f"mcp__foxroom__{tool}"},
        "codex": {"namespace": "mcp__foxroom", "name": tool},
        "gemini": {"name": f"mcp_foxroom_{tool}"},
    }
    return names[cli], arguments


def _anthropic(number, text, call):
    if call:
        block = {"type": "tool_use", "id": f"toolu_{number}", **call[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": text}
    usage = {"input_tokens": 10, "output_tokens": 5}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": "mock", "content": []}
    yield {"type": "message_start", "message": {**message, "usage": usage}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": usage}
    yield {"type": "message_stop"}


def _openai(number, text, call):
    content = [{"type": "output_text", "text": text}]
    item = {"type": "message", "id": f"msg_{number}", "role": "assistant", "content": content}
    if call:
        item = {"type": "function_call", "call_id": f"call_{number}", **call[0], "arguments": json.dumps(call[1])}
    yield {"type": "response.created", "response": {"id": f"resp_{number}"}}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": f"resp_{number}"}}


def _google(number, text, call):
    part = {"functionCall": {**call[0], "args": call[1]}} if call else {"text": text}
    yield {
        "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": 10, "candidatesTokenCount": 5, "totalTokenCount": 15},
    }


_APIS = {"claude": _anthropic, "codex": _openai, "gemini": _google}
