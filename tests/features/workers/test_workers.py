import json
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
from sandboxes import PATIENCE, wait_for
from stand_in_teams import processes, program

from foxroom import Refused, TimedOut

SHOUT = ("tr", "a-z", "A-Z")
TOKEN = "ghp_" + "a1" * 18


pytestmark = pytest.mark.usefixtures("stand_ins")


@pytest.fixture
def workers(work):
    return work.project().workers


def drain(checkout, name, *command, **terms):
    """Returns the answers of a worker that ends when no mail waits."""
    answers = []
    checkout.project().workers.worker(name, command, **terms).run(on_answer=answers.append, once=True)
    return answers


def texts(entries):
    return [entry.body for entry in entries]


def start(checkout, *arguments):
    worker = checkout.start("agent", "run", *arguments)
    wait_for(lambda: "watching" in worker.output, "the worker")
    return worker


def stuck(work, *options):
    """A worker that is in the middle of the only message, until the file `go` appears."""
    asked = work.project().workers.ask("w", "ping")
    script = "touch ~/working; until [ -e ~/go ]; do sleep 0.02; done; echo late"
    worker = start(work, "w", *options, "--", "sh", "-c", script)
    wait_for((work.sandbox.root / "working").exists, "the command")
    return worker, asked


def test_a_worker_answers_questions_and_commands_and_ends_cleanly(work):
    worker = start(work, "w", "--", "sh", "-c", 'echo "$FOXROOM_KIND $FOXROOM_COMMAND $FOXROOM_ARGS"; tr a-z A-Z')
    ask = ("agent", "ask", "w", "--question", "What's the status?", "--conversation-id", "user-session", "--wait")
    assert work.fox(*ask).stdout == "ask  \nWHAT'S THE STATUS?\n"
    for args in ('{"depth":2}', "{}"):
        said = work.fox("agent", "cmd", "w", "--command", "summarize", "--args", args, "--wait").stdout
        assert said.startswith(f"cmd summarize {args}\n")
    assert work.project("w").mailbox.inbox(only_unread=True) == []
    worker.terminate()
    assert worker.wait() == 0


def test_mail_from_before_the_start_is_answered_by_priority_and_only_what_is_for_it(work):
    mailbox = work.project().mailbox
    for text, priority in (("later", 4), ("first", 1), ("then", 3)):
        mailbox.send(None, text, to="bob", priority=priority)
    mailbox.send(None, "for all", to="*")
    mailbox.send("STOP", "for whoever is there")
    assert texts(drain(work, "bob", *SHOUT)) == ["FIRST", "THEN", "LATER"]
    assert drain(work, "bob", *SHOUT) == []


def test_a_command_that_reads_the_mail_loses_none_of_it(work):
    for text in ("one", "two"):
        work.project().mailbox.send(None, text, to="w")
    assert texts(drain(work, "w", "sh", "-c", "foxroom read mail > /dev/null; cat")) == ["one", "two"]


def test_a_killed_workers_command_ends_and_its_message_comes_back(sandbox, work):
    worker, asked = stuck(work)
    worker.kill()
    wait_for(lambda: not processes(sandbox), "its command to end")
    [answer] = drain(work, "w", *SHOUT)
    assert (answer.body, answer.thread) == ("PING", asked.id)


def test_an_interrupted_worker_uses_up_no_attempt(sandbox, work):
    worker, _ = stuck(work)
    worker.send_signal(signal.SIGHUP)
    assert worker.wait() == 0
    assert texts(drain(work, "w", *SHOUT, max_attempts=1)) == ["PING"]


def test_a_hung_workers_message_comes_back_with_its_lease_and_is_answered_once(sandbox, work, workers):
    worker, asked = stuck(work, "--lease", "400ms", "--once")
    # Within the lock, so that it is not suspended while it holds that.
    work.project()._store.run(lambda _: worker.send_signal(signal.SIGSTOP))
    assert texts(drain(work, "w", *SHOUT)) == ["PING"]
    (sandbox.root / "go").touch()
    worker.send_signal(signal.SIGCONT)
    assert worker.wait() == 0
    assert texts(work.project().room("mail").read(thread=asked.id)) == ["ping", "PING"]


def test_a_message_that_keeps_failing_is_parked_and_reported_and_holds_up_no_other(work):
    start(
        work,
        "w",
        "--max-attempts",
        "2",
        "--",
        "sh",
        "-c",
        'read x; [ $x = good ] && echo fine && exit; echo "no $x" >&2; exit 3',
    )
    failed = work.json("agent", "ask", "w", "bad", "--wait", expect=1)
    assert failed["message"] == "w gave up. Parked after 2 failed attempts: exit code 3. no bad"
    assert work.fox("agent", "ask", "w", "good", "--wait").stdout == "fine\n"


def test_one_that_takes_too_long_or_kills_its_worker_is_parked_too(sandbox, work, workers):
    workers.ask("slow", "ping")
    [report] = drain(work, "slow", "sh", "-c", "sleep 600 & wait", timeout="50ms", max_attempts=1)
    assert (report.kind, report.body) == ("alert", "Parked after 1 failed attempt: it took longer than 50ms.")
    wait_for(lambda: not processes(sandbox), "what it started to end")
    workers.ask("w", "ping")
    work.fox("agent", "run", "w", "--", "sh", "-c", "kill -9 $PPID", expect=-signal.SIGKILL)
    assert "its worker was killed" in drain(work, "w", *SHOUT, max_attempts=1)[0].body


def test_many_workers_never_share_a_message_and_each_asker_gets_their_own_answer(sandbox, work, workers):
    for _ in range(3):
        start(work, "w", "--", "sh", "-c", 'echo "$FOXROOM_MESSAGE" >> ~/taken; tr a-z A-Z')

    def ask(number):
        asker = work.project(f"asker{number % 4}").workers
        asked = asker.ask("w", f"q{number}", conversation="shared" if number % 2 else None)
        return asked, asker.answer_to(asked.id, timeout=PATIENCE).body

    with ThreadPoolExecutor(6) as pool:
        asked, answers = zip(*pool.map(ask, range(18)), strict=True)
    assert list(answers) == [f"Q{number}" for number in range(18)]
    assert sorted((sandbox.root / "taken").read_text().split()) == sorted(entry.id for entry in asked)
    assert len({entry.thread or entry.id for entry in asked[1::2]}) == 1


def test_an_agent_that_is_asked_twice_answers_each_in_its_thread(work, workers):
    first, second = workers.ask("bob", "One?"), workers.ask("bob", "Two?")
    work.project("bob").mailbox.send(None, "One", reply_to=first.id)
    assert workers.answer_to(first.id, timeout=0).body == "One"
    with pytest.raises(TimedOut, match=r"foxroom next mail --reply-to \w+ --as human"):
        workers.answer_to(second.id, timeout=0)


def test_an_agent_cli_gets_the_conversation_so_far_and_its_permission_prompts_stay_on(sandbox, work, workers):
    program(sandbox, "claude", 'echo "$@" >> ~/arguments; cat > ~/"given-$FOXROOM_MESSAGE"; echo noted')
    asked = [workers.ask(name, text, conversation="c") for name, text in (("w", "one"), ("@W", "two"), ("w", "three"))]
    assert workers.ask("w", "other", conversation="C").thread is None
    drain(work, "w")
    given = (sandbox.root / f"given-{asked[1].id}").read_text().splitlines()
    assert [json.loads(line)["text"] for line in given[1:]] == ["one", "noted", "two"]
    assert set((sandbox.root / "arguments").read_text().splitlines()) == {"--print"}


def test_two_workers_do_not_answer_each_other_for_ever(work):
    work.project("a").workers.ask("b", "ping")
    assert [len(drain(work, name, "cat")) for name in "baba"] == [1, 0, 0, 0]

    work.project().room("mail").set_coordinator("a", force=True)
    work.project("a").room("mail").patch(loop_guard=5)
    work.project("a").workers.ask("b", "ping again")
    mails_back = ("sh", "-c", 'foxroom send mail --to "$FOXROOM_SENDER" "$FOXROOM_MESSAGE"')
    assert [len(drain(work, name, *mails_back)) for name in "babab"] == [1, 1, 0, 0, 0]
    work.project().mailbox.send(None, "Carry on", to="ann")
    assert len(drain(work, "b", "cat")) == 1


def test_output_that_a_room_cannot_take_is_kept_whole_outside_it(work, workers):
    def answer(script):
        asked = workers.ask("w", "ping")
        [answer] = drain(work, "w", "sh", "-c", script, max_attempts=1)
        kept = work.state_folder / "answers" / asked.id
        assert not kept.exists() or answer.body.endswith(f"foxroom/answers/{asked.id}")
        return answer.body, kept.exists() and kept.read_bytes()

    assert answer("echo") == ("(no output)", False)
    assert answer(r"printf 'caf\351 au lait'") == ("caf\ufffd au lait", False)
    body, kept = answer("yes | head -c 3000000")
    assert (body[:4], len(body), len(kept)) == ("y\ny\n", 16_000, 3_000_000)
    body, kept = answer(r"printf '\211PNG\0\1'")
    assert (body[:23], kept) == ("The answer is not text.", b"\x89PNG\0\1")
    for script in (
        f"echo {TOKEN}",
        f"yes | head -c 15880; echo {TOKEN}; yes | head -c 999",
        f"echo {TOKEN} >&2; exit 1",
    ):
        body, kept = answer(script)
        assert "a key or token" in body
        assert TOKEN.encode() in kept
    assert not any("ghp_" in file.read_text() for file in work.path.glob(".foxroom/**/*.jsonl"))


def test_a_closed_mail_room_pauses_a_worker_and_loses_nothing(sandbox, work, workers):
    worker, asked = stuck(work)
    mail = work.project().room("mail")
    mail.set_coordinator("ada@example.com", force=True)
    mail.close()
    (sandbox.root / "go").touch()
    wait_for(lambda: "is closed" in worker.output, "the worker to notice")
    with pytest.raises(Refused, match="closed"):
        drain(work, "another", "cat")
    mail.reopen()
    assert workers.answer_to(asked.id, timeout=PATIENCE).body == "late"


def test_no_worker_takes_a_persons_name(work):
    assert "is a person" in work.fox("agent", "run", "human", "--once", "--", "cat", expect=3).stderr


def test_another_clones_worker_answers_what_is_open_and_not_what_was_answered(work, other, workers):
    workers.ask("w", "done")
    drain(work, "w", *SHOUT)
    asked = workers.ask("w", "open")
    for clone in (work, other):
        clone.project().sync()
    assert texts(drain(other, "w", *SHOUT)) == ["OPEN"]
    for clone in (other, work):
        clone.project().sync()
    assert workers.answer_to(asked.id, timeout=0).body == "OPEN"
    assert drain(work, "w", *SHOUT) == []
