"""Who gets into `foxroom serve`, and what a token cannot do."""

import socket
import stat

from sandboxes import PATIENCE
from serving import DEV, running_server, serve  # noqa: F401

from foxroom.web.server import listen


def every_operation(server):
    for path, operations in server.get("/openapi.json")["paths"].items():
        for method in operations:
            yield method.upper(), path.format(room="dev", id="x", actor="ann", action="claim")


def test_every_route_needs_a_token_and_each_write_needs_write_access(work, server):
    viewer = server.as_member("ann", read_only=True)
    for method, url in every_operation(server):
        for token in (None, "fox_wrong", server.token[:-1], work.project().tokens.list()[0].id):
            answer = server._replace(token=token).request(method, f"{url}?token={server.token}")
            assert (answer.status, answer.headers["WWW-Authenticate"][:6]) == (401, "Bearer"), url
        if method != "GET" and url != "/api/markdown":
            assert "write access" in viewer.call(method, url, expect=403)["message"]
    assert viewer.get("/api/me")["read_only"]
    assert viewer.post("/api/markdown", {"texts": ["plain"]}) == [None]
    assert server.token not in server._replace(token=None).request("GET", "/").content.decode()


def test_tokens_are_added_listed_and_revoked_at_once(work, server):
    made = work.json("token", "add", "bob", "--label", "CI")
    bob = server._replace(token=made["token"])
    stream = bob.stream()
    assert bob.post(f"{DEV}/messages", {"text": "Hi"})["sender"] == "bob"
    assert stream.until("Hi") == ["Hi"]
    listed = work.fox("token", "list").stdout
    assert f"{made['id']} bob" in listed and "CI" in listed and "fox_" not in listed + str(work.json("token", "list"))
    work.fox("token", "revoke", made["id"][:5])
    assert bob.get(DEV, expect=401)["error"] == "bad_token"
    work.room("ann").send("After")
    assert list(stream) == []
    assert work.json("token", "revoke", made["id"], expect=2)["error"] == "unknown_id"
    assert work.json("token", "revoke", "", expect=2)["error"] == "bad_id"
    quiet = server.stream()
    work.fox("token", "revoke", server.token)
    assert list(quiet) == []
    assert "Did you mean bob" in work.fox("token", "add", "bobb").stderr


def test_secrets_stay_out_of_git_logs_and_other_users_reach(work, server):
    added = work.fox("token", "add", "ann").stdout.strip()
    server.request("GET", f"/?token={added}")
    server._replace(token=added).post(f"{DEV}/messages", {"text": "Hi"}, key="k")
    holders = {
        secret: [file for file in work.path.rglob("*") if file.is_file() and secret.encode() in file.read_bytes()]
        for secret in (added, server.token)
    }
    (file,) = holders[server.token]
    assert holders[added] == [] and file.parent == work.state_folder / "tokens"
    assert [stat.S_IMODE(path.stat().st_mode) for path in (file, file.parent)] == [0o600, 0o700]
    assert server.process.output == f"{server.url}\n"


def test_a_token_acts_as_its_member_alone(work, server):
    ann = server.as_member("ann")
    for field in ("sender", "as", "actor"):
        assert "acts as ann" in ann.post(f"{DEV}/messages", {"text": "Hi", field: "lead"}, expect=403)["message"]
    ann.get(f"{DEV}/inbox?actor=lead", expect=403)
    for someone in ({}, {"name": "ann"}, {"name": "ada"}):
        assert ann.post(f"{DEV}/members", {"person": True, **someone}, expect=403)["error"] == "not_a_person"
    assert ann.post(f"{DEV}/messages", {"text": "Hi", "sender": "Ann"})["sender"] == "ann"


def test_other_sites_are_kept_out_and_every_answer_has_the_security_headers(server):
    own = f"localhost:{server.port}"
    cases = [
        ({"Host": own, "Origin": f"http://{own}"}, 200),
        ({"Host": "localhost:1", "Origin": "http://localhost:1"}, 200),
        *(({"Host": host}, 403) for host in ("example.com", "localhost.example.com", "127.0.0.1@example.com", "")),
        *(({"Origin": site}, 403) for site in ("null", "http://example.com", "http://localhost:1", f"https://{own}")),
    ]
    for path in ("/", DEV):
        for headers, status in cases:
            answer = server.request("GET", path, headers=headers)
            assert answer.status == status, headers
            assert "default-src 'none'" in answer.headers["Content-Security-Policy"]
            assert answer.headers["X-Content-Type-Options"] == "nosniff"
            assert "Access-Control-Allow-Origin" not in answer.headers


def test_bodies_and_headers_are_limited(work, server):
    def status_of(head, content=b""):
        start = f"POST {DEV}/messages HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {server.token}\r\n"
        with socket.create_connection(("127.0.0.1", server.port), PATIENCE) as connection:
            connection.sendall(f"{start}{head}".encode() + content)  # none of these is ever finished
            return int(connection.recv(100).split()[1])

    assert status_of("Content-Length: 2000000\r\n\r\n") == 413
    assert status_of("Transfer-Encoding: chunked\r\n\r\n", (b"10000\r\n" + b" " * 0x10000 + b"\r\n") * 17) == 413
    assert status_of("Filler: ", b"x" * 70_000) == 400
    assert server.post(f"{DEV}/messages", iter([b'{"text":', b'"In chunks"}']))["body"] == "In chunks"


def test_no_request_chooses_a_socket_types_into_a_program_or_starts_one(work, task, server, sandbox):
    pane, ann = sandbox.keylogger(), server.as_member("ann")

    def bind(who, member="ann", expect=None, role=None, **binding):
        body = {"delivery_binding": {"mux_pane_id": pane.id, **binding}, "role": role}
        return who.call("PUT", f"{DEV}/members/{member}/binding", body, expect=expect)

    unused = str(sandbox.root / "unused.sock")
    for binding in ({"mux_socket": unused}, {"transport_endpoint": unused}, {"submit_mode": "type"}):
        assert bind(server, expect=403, **binding)["error"] == "needs_a_shell"
    for binding in ({"type_into": "yes"}, {"mux_pane_id": "-t"}, {"mux_pane_id": "%0;"}, {"mux_session": "\0"}):
        bind(ann, expect=400, **binding)
    for field in ({"provision_pane": True}, {"pane_agent": "claude"}):
        server.post(f"{DEV}/tasks/{task}/assign", {"to": "ann", **field}, expect=400)
    for refused in ({"member": "bob"}, {"role": "lead"}):
        assert bind(ann, expect=403, **refused)["error"] == "not_coordinator"
    assert not any(member.delivery_binding for member in work.room().status().members)

    assert bind(ann)["delivery_binding"]["submit_mode"] == "auto"
    assert ann.get(f"{DEV}/members/ann/screen", expect=403)["error"] == "private_pane"
    assert "take the pane of ann" in bind(server.as_member("bob"), "bob", expect=403)["message"]
    assert bind(server, "bob", role="reviewer")["role"] == "reviewer"


def test_a_read_only_token_sees_no_persons_pane(work, server, sandbox):
    onlooker = server.as_member("ann", read_only=True)
    programs, persons, shell = sandbox.keylogger(), sandbox.keylogger(), sandbox.pane("sh")
    work.room().join("ann", pane=programs.id)
    work.room().join("bob", pane=shell.id)
    work.room().join("sam", pane=persons.id, person=True)
    assert onlooker.get(f"{DEV}/members/ann/screen")["id"].endswith(programs.id)
    for member in ("bob", "sam"):
        assert onlooker.get(f"{DEV}/members/{member}/screen", expect=403)["error"] == "private_pane"
        server.get(f"{DEV}/members/{member}/screen")


def test_a_room_of_a_visited_repository_is_out_of_reach(work, server, sandbox):
    far = sandbox.team("far")
    far.project("ann").create_room("plans")
    work.fox("join", "plans", "--project", far.path, "--as", "lead")
    assert work.json("info", "plans", "--as", "lead")["id"] == "plans"
    for path in ("/api/rooms/plans", "/api/rooms/plans/status", "/api/search?q=x&room=plans"):
        assert server.get(path, expect=404)["error"] == "unknown_room"


def test_serve_acts_as_whoever_runs_it_and_says_why_it_cannot(work, sandbox):
    server = serve(work, "--read-only")
    me = server.get("/api/me")
    assert (me["id"], me["kind"], me["read_only"]) == ("ada@example.com", "person", True)
    assert work.json("serve", "--port", str(server.port), expect=1)["error"] == "port_taken"
    assert sandbox.repository("bare").json("serve", "--port", "0", expect=1)["error"] == "not_initialized"
    with listen(0) as listener:
        assert listener.getsockname()[0] == "127.0.0.1"
