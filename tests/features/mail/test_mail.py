"""foxroom-mail, and the mailbox's JSON requests."""

import json

import pytest
from confinement import with_git_read_only
from sandboxes import message
from scenes import MINUTE, exchange, shift_time

import foxroom


def mail(checkout, *words, **how):
    return json.loads(checkout.run("foxroom-mail", "--json", *words, **how).stdout)


def run(checkout, operation, **fields):
    text = json.dumps({"operation": operation, operation: fields})
    return foxroom.run_mailbox(text, project=lambda _: checkout.project())


def unread(checkout, reader, **more):
    return [entry.body for entry in run(checkout, "inbox", actor_id=reader, only_unread=True, **more)]


def test_the_everyday_command_lines(work):
    work.run("foxroom-mail", "Priority change", "Focus on auth bug first")
    work.run("foxroom-mail", "-p", "1", "STOP", "Pause and review this issue before continuing")
    work.run("foxroom-mail", "--ack", "Review needed", "Check the API changes I made")
    direct = work.run("foxroom-mail", "-to", "actor:coder:luna", "Question", "What's your status?")
    quiet = work.run("foxroom-mail", "-q", "Status check", "Are you still running?")

    inbox = run(work, "inbox", actor_id="ann")
    assert [entry.subject for entry in inbox] == ["STOP", "Priority change", "Review needed", "Status check"]
    assert {(entry.sender, entry.kind, entry.to) for entry in inbox} == {("human", "instruction", "overseer")}
    assert (inbox[2].needs, quiet.stdout, quiet.stderr) == (("ack", "unread"), f"{inbox[3].id}\n", "")
    assert "actor:coder:luna has never been seen" in direct.stderr
    assert unread(work, "actor:coder:luna") == ["What's your status?"]


def test_flags_read_as_in_go(work):
    for flags in (
        ["-to=bob", "-p=2", "-from=ann", "-kind=alert", "-ack=true", "-q=false", f"-workspace={work.path}"],
        ["--to", "bob", "--p", "2", "--from", "ann", "--kind", "alert", "--ack", "--workspace", work.path],
        ["-to", "bob", "-p2", "-from", "ann", "-kind", "alert", "-ack", "-C", work.path],
    ):
        sent = mail(work.sandbox.outside, *flags, "Subject", f"With {flags[:3]}")
        given = [sent[name] for name in ("to", "priority", "sender", "kind", "ack_required")]
        assert given == ["bob", 2, "ann", "alert", True]
    assert not mail(work, "-ack=false", "-workspace", "auto", "Subject", "Text")["ack_required"]
    assert "-to" in work.run("foxroom-mail", "-help").stdout


def test_text_may_start_with_a_dash_or_come_from_standard_input(work):
    assert mail(work, "List", "- one\n- two")["body"] == "- one\n- two"
    assert mail(work, "Bug", "-q is broken")["body"] == "-q is broken"
    assert mail(work, "--", "Bug", "-q")["body"] == "-q"
    assert mail(work, "Log", stdin="piped\n")["body"] == "piped"
    alone = mail(work, "STOP")
    assert (alone["subject"], alone["body"]) == (None, "STOP")


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        (["-too", "bob"], "-too. Did you mean -to"),
        (["-to", "ann", "-to", "bob"], "-to takes one"),
        (["-p", "9"], "9"),
        (["-kind", "alret"], "alret"),
        (["-ack=maybe"], "maybe"),
        (["-to", "two words"], "two words"),
    ],
)
def test_a_bad_flag_is_named_and_nothing_is_sent(work, flags, named):
    assert named in mail(work, *flags, "Subject", "Text", expect=2)["message"]
    assert work.git("status", "--porcelain") == ""


def test_the_overseer_is_the_agent_of_this_worktree_else_those_of_the_clone(work):
    seated, empty = work.worktree("seated"), work.worktree("empty")
    seated.room().join("cy")
    seated.project().mailbox.send(None, "near")
    empty.project().mailbox.send(None, "far")
    assert (unread(work, "cy"), unread(work, "ann")) == (["near", "far"], ["far"])


def test_with_no_agent_yet_mail_waits_for_whoever_starts(sandbox):
    checkout = sandbox.repository()
    checkout.project().init()
    run(checkout, "send", sender="nightly-script", recipient="human", body="Build failed")
    checkout.project().mailbox.send("STOP", "Wait for me", priority=1)
    assert (unread(checkout, "latecomer"), checkout.warnings) == (["Wait for me"], [])


def test_a_broadcast_reaches_everyone_but_its_sender_until_each_acknowledges(work):
    sent = run(work, "send", sender="actor:system:admin", recipient="*", body="Task C", priority=1, ack_required=True)
    run(work, "ack", actor_id="ann", message_ids=[sent.id])
    readers = ("ann", "bob", "latecomer", "actor:system:admin")
    assert [unread(work, reader) for reader in readers] == [[], ["Task C"], ["Task C"], []]
    assert [entry.body for entry in run(work, "inbox", actor_id="ann")] == ["Task C"]


def test_a_name_is_warned_of_until_it_has_been_seen(work):
    run(work, "send", recipient="BOB", body="known")
    assert work.warnings == []
    run(work, "send", recipient="bobb", body="typo")
    assert "Did you mean bob?" in work.warnings.pop()
    unread(work, "bobb")
    run(work, "send", recipient="bobb", body="again")
    assert work.warnings == []


def test_send_inbox_and_ack_from_outside_the_workspace(work):
    def request(operation, **fields):
        text = json.dumps({"operation": operation, operation: {"workspace_id": str(work.path), **fields}}, indent=2)
        return json.loads(work.sandbox.outside.fox("run", "mailbox", "--input", text).stdout)

    one, two = "actor:coder:agent1", "actor:coder:agent2"
    sent = request("send", sender=one, recipient=two, subject="Review", body="auth.go", priority=1, task_id="01ABC...")
    assert [entry["id"] for entry in request("inbox", actor_id=two, only_unread=True, limit=10)] == [sent["id"]]
    assert [entry["target"] for entry in request("ack", actor_id=two, message_ids=[sent["id"]] * 2)] == [sent["id"]]
    piped = "\ufeff" + json.dumps({"operation": "inbox", "inbox": {"actor_id": two, "only_unread": True}}) + "\r\n"
    assert work.json("run", "mailbox", stdin=piped) == []


def test_filters_and_the_limit(work):
    for body, more in {"low": {"priority": 5.0}, "task": {"task_id": "JIRA 7"}, "ci": {"stream": "CI"}}.items():
        run(work, "send", recipient="bob", body=body, **more)
    assert unread(work, "bob", task_id="", stream=None, limit=10**30) == ["task", "ci", "low"]
    assert unread(work, "bob", limit=1) == unread(work, "bob", task_id="JIRA 7") == ["task"]
    assert unread(work, "bob", stream="ci", limit=1) == ["ci"]


def test_a_reply_goes_back_and_pays(work):
    asked = run(work, "send", sender="ann", recipient="worker", body="Done?", type="question", reply_expected=True)
    run(work, "send", sender="worker", reply_to=asked.id, body="Yes")
    assert [unread(work, reader) for reader in ("ann", "worker", "bob")] == [["Yes"], [], []]


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ('{"operation": "send",\n "send": {"body": "x",}}', "line 2"),
        ("[" * 100_000, "not valid JSON"),
        ("[]", "one JSON object"),
        ('{"operaton": "send"}', "'operaton'"),
        ('{"operation": "delete"}', "'delete'"),
        ('{"operation": "inbox", "send": {"body": "x"}}', '"send"'),
        ('{"operation": "send", "send": {"body": "x", "recipent": "bob"}}', "'recipent'"),
        ('{"operation": "send", "send": {"body": "x", "recipient": "ann", "recipient": "bob"}}', "'recipient'"),
        ('{"operation": "send", "send": {"body": "x", "recipient": ""}}', "`recipient`"),
        ('{"operation": "send", "send": {"body": "x", "priority": "soon"}}', "priority cannot be 'soon'"),
        ('{"operation": "send", "send": {"body": "x", "priority": true}}', "`priority`"),
        ('{"operation": "send", "send": {"body": "x", "kind": "info", "type": "alert"}}', "`type`"),
        ('{"operation": "send", "send": {"body": "x", "workspace_id": "\\u0000"}}', "`workspace_id`"),
        ('{"operation": "send", "send": {"subject": "x"}}', "`body`"),
        ('{"operation": "inbox", "inbox": {"actor_id": "\\ud800"}}', "`actor_id`"),
        ('{"operation": "inbox", "inbox": {"lease": "soon"}}', "lease: 'soon'"),
        ('{"operation": "inbox", "inbox": {"limit": 0}}', "limit"),
        ('{"operation": "ack", "ack": {"message_ids": [1]}}', "`message_ids`"),
        ('{"operation": "ack", "ack": {"message_ids": ["msg-id-1"]}}', "'msg-id-1'"),
    ],
    ids=lambda value: value[-40:],
)
def test_a_bad_request_is_named_and_changes_nothing(work, text, named):
    with pytest.raises(foxroom.BadInput) as refusal:
        foxroom.run_mailbox(text, project=lambda _: work.project())
    assert named in refusal.value.message
    assert work.git("status", "--porcelain") == ""


def test_one_unknown_id_acknowledges_none(work):
    sent = run(work, "send", recipient="bob", body="one")
    with pytest.raises(foxroom.NotFound):
        run(work, "ack", actor_id="bob", message_ids=[sent.id, "nothing"])
    assert run(work, "ack", actor_id="bob", message_ids=[]) == []
    assert unread(work, "bob") == ["one"]


def test_a_lease_hides_mail_until_it_is_acknowledged_or_times_out(work, monkeypatch):
    first, _ = (run(work, "send", recipient="worker", body=body) for body in ("one", "two"))
    assert [unread(work, "worker", lease=lease, limit=1) for lease in ("1m", 60, "1m")] == [["one"], ["two"], []]
    run(work, "ack", actor_id="worker", message_ids=[first.id])
    shift_time(monkeypatch, 2 * MINUTE)
    assert unread(work, "worker", lease="1m") == ["two"]


def test_workers_that_lease_at_once_never_share_a_message(work):
    sent = [run(work, "send", recipient="worker", body=f"job {number}").id for number in range(6)]
    request = json.dumps({"operation": "inbox", "inbox": {"actor_id": "worker", "lease": "1h", "limit": 1}})
    workers = [work.start("run", "mailbox", "--input", request) for _ in range(8)]
    assert [worker.wait() for worker in workers] == [0] * 8
    assert sorted(entry["id"] for worker in workers for entry in json.loads(worker.output)) == sorted(sent)


def test_a_lease_that_cannot_be_kept_is_warned_of(work):
    run(work, "send", recipient="worker", body="job")
    request = json.dumps({"operation": "inbox", "inbox": {"actor_id": "worker", "lease": "1h"}})
    assert "lease is not kept" in with_git_read_only(work, "foxroom", "run", "mailbox", "--input", request).stderr


def test_two_clones_that_both_start_the_mail_share_it(work, other):
    sent = run(work, "send", recipient="worker", body="from work", ack_required=True)
    run(other, "send", recipient="worker", body="from other")
    exchange(work, other)
    assert unread(other, "worker", lease="1h") == unread(work, "worker", lease="1h") == ["from work", "from other"]
    run(other, "ack", actor_id="worker", message_ids=[sent.id])
    exchange(work, other)
    assert unread(work, "worker") == ["from other"]
    assert work.project().room("mail").status().lost_races == []


def test_status_and_minutes_show_what_is_owed_by_one_who_never_joined(work):
    sent = work.project().mailbox.send("Review", "the API", to="luna", ack_required=True)
    assert f"luna owes an ack of {sent.id} from human: Review: the API" in work.fox("status", "mail").stdout
    assert [debt.member for debt in work.project().room("mail").minutes().owed] == ["luna"]


def test_mail_from_another_program_may_have_odd_fields(work):
    names = ("subject", "priority", "kind", "stream", "task_id", "task", "mentions", "asked", "ack_required")
    events = [
        message(f"odd{place}", "text", to="worker", **dict.fromkeys(names, value))
        for place, value in enumerate([7.5, 10**30, True, [1, "x", []], {"a": 1}, None])
    ]
    work.write(".foxroom/rooms/mail/timeline/odd.jsonl", "".join(json.dumps(event) + "\n" for event in events))
    assert (len(unread(work, "worker")), unread(work, "worker", task_id="x", stream="x")) == (6, [])
    for command in ("status", "minutes", "export", "catchup"):
        work.fox(command, "mail")
