"""A POST with an Idempotency-Key is done once."""

import shutil
import signal
from concurrent.futures import ThreadPoolExecutor

from serving import DEV, running_server, serve  # noqa: F401

MESSAGES = f"{DEV}/messages"


def entries(work):
    return [entry.id for room in work.project().room_names() for entry in work.project().room(room).read(limit=None)]


def test_concurrent_retries_through_two_servers_post_once(work, server):
    work.allow_floods()
    servers = [server, serve(work.worktree("feature"), "--as", "lead")] * 5
    for path, body in ((MESSAGES, {"text": "Once"}), (f"{DEV}/tasks", {"title": "Once"})):
        with ThreadPoolExecutor(len(servers)) as pool:
            asked = [pool.submit(one.post, path, body, key=path, expect=201) for one in servers]
        assert all(answer.result() == asked[0].result() for answer in asked)
    assert (work.messages(), len(work.room().tasks.list())) == (["Once"], 1)


def test_a_key_is_one_members_and_for_one_request(work, server):
    work.allow_floods()
    assert server.post(MESSAGES, {"text": "One", "to": "nobody"}, key="k", expect=404)["error"] == "unknown_member"
    first = server.post(MESSAGES, {"text": "One", "to": "bob"}, key="k")
    assert server.as_member("lead").post(MESSAGES, {"to": "bob", "body": "One"}, key="k") == first
    for path, body in ((MESSAGES, {"text": "Two"}), (f"{DEV}/tasks", {"title": "One"})):
        assert server.post(path, body, key="k", expect=422)["error"] == "key_reused"
    assert server.as_member("ann").post(MESSAGES, {"text": "One", "to": "bob"}, key="k")["sender"] == "ann"
    assert server.post(MESSAGES, {"text": "One"}, key="k" * 256, expect=400)["error"] == "bad_key"
    assert work.messages() == ["One", "One"]


def test_each_kind_of_post_gets_its_answer_after_a_kill_also_if_only_the_journal_is_left(work, task, server):
    asked = work.room("ann").send("Well?", to="lead", ack_required=True).id
    owed, reminder = (
        work.room("ann").send("And?", to="bob", ack_required=True).id,
        work.room("ann").reminders.add("bob", "Again").id,
    )
    work.room("ann").send("So?", to="bob", ack_required=True)
    epics = work.room("lead").epics
    question = epics.ask(epics.start("Limits").id, "How many?").id
    posts = [
        ("/api/rooms", {"name": "ops"}),
        ("/api/rooms/mail/messages", {"text": "The first, which also joins"}),
        (f"{MESSAGES}/{asked}/ack", None),
        (f"{MESSAGES}/resolve", {"id": owed}),
        (f"{MESSAGES}/resolve", {"all": True, "only": "ack"}),
        (f"{DEV}/reminders/{reminder}/cancel", None),
        (f"{DEV}/tasks", {"title": "New"}),
        (f"{DEV}/tasks/{task}/claim", None),
        (f"{DEV}/epics", {"title": "Retries"}),
        (f"{DEV}/epics/answer", {"question": question, "text": "Five"}),
        (f"{DEV}/reminders", {"to": "bob", "text": "Check", "every": "1h"}),
        (f"{DEV}/coordinator", {"name": "ann"}),
    ]

    def post_all():
        return [server.post(path, body, key=str(n)) for n, (path, body) in enumerate(posts)]

    answers, stored = post_all(), entries(work)
    server.stop(signal.SIGKILL)
    serve(work, "--as", "lead", port=server.port)
    assert post_all() == answers
    shutil.rmtree(work.state_folder / "responses")
    (work.state_folder / "index.sqlite").unlink()
    assert post_all() == answers
    assert entries(work) == stored


def test_a_kill_amid_sends_loses_and_repeats_none(work, server):
    work.allow_floods()
    texts = [f"Number {n}" for n in range(60)]

    def send(text):
        return server.post(MESSAGES, {"text": text}, key=text)

    with ThreadPoolExecutor(4) as pool:
        tries = [pool.submit(send, text) for text in texts]
        tries[20].result()
        server.stop(signal.SIGKILL)
    answered = [one.result() for one in tries if one.exception() is None]
    assert {entry["body"] for entry in answered} <= set(work.messages())
    serve(work, "--as", "lead", port=server.port)
    again = [send(text) for text in texts]
    assert all(entry in again for entry in answered) and sorted(work.messages()) == sorted(texts)


def test_a_retry_gets_the_first_answer_though_the_task_has_moved_on(work, task, server):
    claimed = server.post(f"{DEV}/tasks/{task}/claim", key="claim")
    work.room("lead").tasks.abandon(task)
    assert server.post(f"{DEV}/tasks/{task}/claim", key="claim") == claimed
    assert work.task(task).status == "pending"


def test_no_kept_answer_outlives_a_redaction(work, server):
    for path, field in ((MESSAGES, "text"), (f"{DEV}/tasks", "title")):
        work.room("lead").redact(server.post(path, {field: "swordfish"}, key=field)["id"])
        assert (
            server.post(path, {field: "swordfish"}, key=field)["title" if field == "title" else "body"] == "[redacted]"
        )
    assert not [file for file in work.path.rglob("*") if file.is_file() and b"swordfish" in file.read_bytes()]
