"""A real `foxroom serve`, and a client of it."""

import http.client
import json
import re
import signal
from typing import NamedTuple

import pytest
from sandboxes import PATIENCE, wait_for

DEV = "/api/rooms/dev"


class Answer(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    content: bytes

    @property
    def data(self):
        return json.loads(self.content)

    @property
    def next(self):
        link = re.fullmatch(r'<(.+)>; rel="next"', self.headers.get("Link", ""))
        return link and link[1]


def serve(checkout, *arguments, port=0):
    process = checkout.start("serve", "--port", str(port), *arguments)
    printed = wait_for(lambda: re.search(r"http://\S+:(\d+)/\?token=(\S+)\n", process.output), "the server to listen")
    return Server(checkout, process, int(printed[1]), printed[2])


class Server(NamedTuple):
    checkout: object
    process: object
    port: int
    token: str | None

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}/?token={self.token}"

    def as_member(self, name, **how):
        return self._replace(token=self.checkout.project().tokens.add(name, **how).token)

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        return self.process.wait(PATIENCE)

    def connect(self):
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)

    def start(self, method, path, body=None, headers=None, connection=None):
        """The response, unread. A dict or a list goes as JSON."""
        connection = connection or self.connect()
        signed = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        content = json.dumps(body) if isinstance(body, dict | list) else body
        connection.request(method, path, content, signed | (headers or {}))
        return connection.getresponse()

    def request(self, method, path, body=None, headers=None):
        connection = self.connect()
        try:
            response = self.start(method, path, body, headers, connection)
            return Answer(response.status, response.headers, response.read())
        finally:
            connection.close()

    def call(self, method, path, body=None, *, expect=None, key=None):
        """The answer's data. By default it must be a success."""
        answer = self.request(method, path, body, {"Idempotency-Key": key} if key else None)
        assert answer.status in ((expect,) if expect else (200, 201)), answer
        return answer.data

    def get(self, path, **how):
        return self.call("GET", path, **how)

    def post(self, path, body=None, **how):
        return self.call("POST", path, body, **how)

    def pages(self, path):
        while path:
            answer = self.request("GET", path)
            assert answer.status == 200, answer
            yield answer.data
            path = answer.next

    def stream(self, room=DEV, after=None):
        response = self.start("GET", f"{room}/events", headers={"Last-Event-ID": after} if after else None)
        assert response.status == 200, response.read()
        return Stream(response)


class Stream:
    def __init__(self, response):
        self.response = response

    def __iter__(self):
        """Each entry, until the server ends the stream."""
        id = None
        for line in self.response:
            if line.startswith(b"id: "):
                id = line[4:].strip().decode()
            elif line.startswith(b"data: "):
                entry = json.loads(line[6:])
                assert entry["id"] == id
                yield entry

    def until(self, body):
        """The text of each entry, up to and with that one."""
        bodies = []
        for entry in self:
            bodies.append(entry["body"])
            if entry["body"] == body:
                return bodies
        raise AssertionError(f"the stream ended before {body!r}, after {bodies}")


@pytest.fixture(name="server")
def running_server(work):
    """With the token of lead, who coordinates dev."""
    running = serve(work, "--as", "lead")
    yield running
    assert "Traceback" not in running.process.output, running.process.output
