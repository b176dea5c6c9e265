"""Two clients of `foxroom mcp`, over real pipes: the SDK's, and a bare one that can misbehave."""

import itertools
import json
import select
import subprocess
from contextlib import contextmanager

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from sandboxes import PATIENCE


class Calling:
    def call(self, tool, **arguments):
        failed, data = self.attempt(tool, arguments)
        assert not failed, data
        return data

    def refusal(self, tool, code, **arguments):
        failed, data = self.attempt(tool, arguments)
        assert failed and data["error"] == code and data["message"] and data["hint"], data
        return data


class SdkClient(Calling):
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def attempt(self, tool, arguments):
        result = self.portal.call(self.client.call_tool, tool, arguments)
        assert json.loads(result.content[0].text) == result.structured_content
        return result.is_error, result.structured_content


@contextmanager
def sdk_client(checkout, actor=None, **how):
    environment = {**checkout.sandbox.environment, **({"FOXROOM_ACTOR": actor} if actor else {})}
    server = StdioServerParameters(command="foxroom", args=["mcp"], env=environment, cwd=checkout.path)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server, **how)) as client:
        yield SdkClient(portal, client)


class BareClient(Calling):
    def __init__(self, checkout, actor=None, *, command=("foxroom", "mcp"), env=None, version="2025-06-18"):
        environment = {**checkout.sandbox.environment, **({"FOXROOM_ACTOR": actor} if actor else {}), **(env or {})}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
        self.process = subprocess.Popen(command, cwd=checkout.path, env=environment, **pipes)
        checkout.sandbox.adopt(self.process)
        self._ids, self._answers, self._unparsed = itertools.count(1), {}, b""
        self.meta = {}
        hello = {"protocolVersion": version, "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
        self.greeting = self.answer_to(self.request("initialize", hello))["result"]
        self.write(method="notifications/initialized")

    def write(self, **message):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")

    def request(self, method, params):
        self.write(id=(id := next(self._ids)), method=method, params=params)
        return id

    def start(self, tool, **arguments):
        return self.request("tools/call", {"name": tool, "arguments": arguments, "_meta": self.meta})

    def cancel(self, id):
        self.write(method="notifications/cancelled", params={"requestId": id})

    def has_output(self, within=0):
        return bool(select.select([self.process.stdout], [], [], within)[0])

    def answer_to(self, id):
        """Every line must be the protocol's."""
        while id not in self._answers:
            assert self.has_output(PATIENCE), f"still waiting for the answer to {id}"
            more = self.process.stdout.read(1 << 20)
            assert more, "the server has ended"
            *lines, self._unparsed = (self._unparsed + more).split(b"\n")
            self._answers |= {answer["id"]: answer for answer in map(json.loads, lines)}
        return self._answers.pop(id)

    def result_of(self, id):
        return self.answer_to(id)["result"]["structuredContent"]

    def attempt(self, tool, arguments):
        result = self.answer_to(self.start(tool, **arguments))["result"]
        return result["isError"], json.loads(result["content"][0]["text"])
