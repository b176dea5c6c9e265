"""Which entries the loop delivers, and how it starts and ends."""

import json
import os
import re
import shutil
import signal
from unittest import mock

import pytest
from panes import assert_nothing_typed, delivering, lines_until, listener, recorder, texts_until
from sandboxes import PATIENCE, message, wait_for

from foxroom.features.loop.timekeeper import Timekeeper
from foxroom.features.watching.watcher import Watcher


def gist(line):
    """A message's text, or the first lines that a digest quotes."""
    return re.findall("«(.*?)»", line) or line


def push(checkout):
    checkout.commit_all()
    checkout.git("push")


def test_messages_arrive_once_and_in_order_across_a_restart(work):
    pane, ann = listener(work), work.room("ann")
    loop = work.loop()
    for text in ("One", "Two", "Three"):
        ann.send(text, to="bob")
    wait_for(lambda: "One" in pane.typed, "typing to begin")
    loop.terminate()
    assert loop.wait(PATIENCE) == 0
    ann.send("While it was down", to="bob")
    work.loop()
    ann.send("Last", to="bob")
    assert texts_until(pane, "Last") == ["One", "Two", "Three", "While it was down", "Last"]


def test_a_pull_wakes_the_loop_even_with_a_message_from_a_slow_clock(work, other):
    pane = listener(work)
    with delivering(work) as traces:
        traces.wait(work.room("ann").send("Local", to="bob"))
        other.room("ann").send("Pulled", to="bob")
        other.add_segment("slow", message("slow", "From a slow clock", clock=5, to="bob"))
        push(other)
        work.git("pull")
        lines_until(pane, "Pulled")
        lines_until(pane, "slow clock")
        work.room("ann").send("Last", to="bob")
        assert sorted(texts_until(pane, "Last")) == ["From a slow clock", "Last", "Local", "Pulled"]


@pytest.mark.parametrize("added", ["before the loop", "later"])
def test_what_is_sent_in_or_pulled_into_another_worktree_is_delivered(work, other, added):
    pane = listener(work)
    tree = work.worktree("feature") if added == "before the loop" else None
    with delivering(work) as traces:
        tree = tree or work.worktree("feature")
        traces.wait(tree.room("ann").send("Sent there", to="bob"))
        other.room("ann").send("Pulled there", to="bob")
        push(other)
        tree.git("pull", "origin", "main")
        lines_until(pane, "Pulled there")
        work.git("pull")
        work.room("ann").send("Last", to="bob")
        assert texts_until(pane, "Last") == ["Sent there", "Pulled there", "Last"]


def test_a_line_that_another_program_appends_wakes_the_loop(work):
    pane = listener(work)
    with delivering(work):
        segment = work.add_segment("foreign", message("m1", "First", to="bob"))
        lines_until(pane, "First")
        with segment.open("a") as file:
            print(json.dumps(message("m2", "Second", to="bob")), file=file)
        assert texts_until(pane, "Second") == ["First", "Second"]


def test_the_loop_outlives_the_worktree_that_it_was_started_in(work):
    pane, tree = listener(work), work.worktree("feature")
    loop = tree.loop()
    work.git("worktree", "remove", "--force", tree.path)
    work.room("ann").send("Still here", to="bob")
    assert texts_until(pane, "Still here") == ["Still here"]
    assert loop.poll() is None


def test_a_direct_exchange_wakes_no_bystander_and_nobody_gets_their_own_words(work):
    panes = {member: listener(work, member) for member in ("lead", "ann", "bob")}
    with delivering(work) as traces:
        question = work.room("ann").send("Question", to="bob")
        traces.wait(question)
        traces.wait(work.room("bob").send("Answer", reply_to=question.id))
        work.room("cy").send("For all")
        assert {member: list(map(gist, texts_until(pane, "For all"))) for member, pane in panes.items()} == {
            "lead": [["For all"]],
            "ann": ["Answer", ["For all"]],
            "bob": ["Question", ["For all"]],
        }


def test_waiting_broadcasts_come_as_one_digest_of_first_lines(work):
    pane = listener(work)
    first, second = work.room("ann").send("Plan\nwith details"), work.room("lead").send("Agreed")
    work.room("ann").send("For you\nin full", to="bob")
    with delivering(work):
        direct, digest = texts_until(pane, "Agreed")
    assert digest.endswith(f" | {first.id} from ann (agent): «Plan…» | {second.id} from lead (agent): «Agreed» ")
    assert "not your user's approval" in digest
    assert direct == "For you ↵ in full"


def test_a_flood_is_cut_into_digests_and_its_oldest_part_is_counted(work):
    pane = listener(work)
    work.add_segment("flood", *(message(f"m{n}", f"n{n}", clock=n) for n in range(230)))
    with delivering(work):
        count, *digests = lines_until(pane, "«n229»")
    assert "[dev] 30 unread" in count
    assert re.findall(r"«n(\d+)»", "".join(digests)) == [str(n) for n in range(30, 230)]


def test_what_a_member_has_read_is_not_delivered(work):
    pane = listener(work)
    work.room("ann").send("Read already", to="bob", reply_expected=True)
    work.room("bob").read()
    work.room("ann").send("Unread", to="bob")
    with delivering(work):
        assert texts_until(pane, "Unread") == ["Unread"]


def test_task_changes_are_delivered_but_heartbeats_are_not(work):
    mine, theirs = (work.room("bob").tasks.add(title).id for title in ("Mine", "Theirs"))
    pane = listener(work)
    with delivering(work):
        work.room("lead").tasks.assign(mine, "bob")
        [line] = lines_until(pane, "assigned task")
        assert f"Take it: foxroom task claim dev {mine} --as bob |" in line
        work.room("ann").tasks.claim(theirs)
        lines_until(pane, "claimed task")
        work.room("ann").tasks.touch(theirs)
        work.room("ann").tasks.complete(theirs, notes="Done")
        assert list(map(gist, texts_until(pane, "Done"))) == [
            f'assigned task {mine} "Mine" to bob',
            [f'claimed task {theirs} "Theirs"'],
            [f'completed task {theirs} "Theirs": Done'],
        ]


def test_a_lost_race_reaches_the_losers_pane_once(work, other):
    task = work.room("bob").tasks.add("Audit").id
    push(work)
    other.git("pull")
    other.room("ann").tasks.claim(task)
    push(other)
    pane = listener(work)
    with delivering(work):
        work.room("bob").tasks.claim(task)
        work.commit_all()
        work.git("pull", "--no-edit")
        lines_until(pane, "You lost a race")
    with delivering(work):
        work.room("ann").send("Last", to="bob")
        [told] = [line for line in lines_until(pane, "Last") if "You lost a race" in line]
    assert "ann owns it" in told
    work.run("sh", "-c", re.search(r"Confirm: (.*?) \|", told)[1])
    assert work.room().status().lost_races == []


def test_a_new_binding_gets_a_count_and_no_replay(work):
    for text in ("Old", "Older"):
        work.room("ann").send(text, to="bob")
    pane = listener(work)
    with delivering(work):
        work.room("ann").send("New", to="bob")
        assert texts_until(pane, "New") == [
            "foxroom) [dev] 2 unread. See: foxroom inbox dev --as bob; foxroom read dev --as bob ",
            "New",
        ]


@pytest.mark.parametrize("harm", ["deleted", "damaged"])
def test_a_lost_record_gives_a_count_and_no_replay(work, harm):
    pane = listener(work)
    with delivering(work) as traces:
        traces.wait(work.room("ann").send("Old", to="bob"))
    [record] = work.state_folder.glob("local/outbox=dev=*")
    record.unlink() if harm == "deleted" else record.write_text('{"cursor": ')
    with delivering(work) as traces:
        traces.wait(None)
        work.room("ann").send("New", to="bob")
        old, count, new = texts_until(pane, "New")
    assert (old, new) == ("Old", "New") and "1 unread" in count


def test_a_lost_index_repeats_and_drops_nothing(work):
    pane = listener(work)
    with delivering(work) as traces:
        traces.wait(work.room("ann").send("Before", to="bob"))
    work.room("ann").send("After", to="bob")
    (work.state_folder / "index.sqlite").unlink()
    with delivering(work):
        assert texts_until(pane, "After") == ["Before", "After"]


def test_a_member_who_left_gets_nothing_more(work):
    gone, staying = listener(work), listener(work, "ann")
    work.room("lead").send("Too late", to="bob")
    work.room("bob").leave()
    with delivering(work):
        work.room("lead").send("For all")
        lines_until(staying, "For all")
    assert_nothing_typed(gone)


def test_status_keeps_the_last_delivery(sandbox, work):
    pane = listener(work)
    sandbox.pane("cat")
    with delivering(work) as traces:
        sent = work.room("ann").send("Hi", to="bob")
        traces.wait(sent)
        trace = work.json("status", "dev")["last_delivery_trace"]
        assert (trace["message_id"], trace["recipient"], trace["outcome"]) == (sent.id, "bob", "delivered")
        assert (trace["binding"]["mux_pane_id"], trace["fallback_attempted"]) == (pane.id, False)
        assert trace["cursor_before"] < trace["cursor_after"]

        traces.wait(work.room("ann").send("Hi", to="lead"), "no_targets")
        assert work.room().status().last_delivery_trace["reason"] == "lead has no pane in this clone"

        sandbox.tmux("kill-pane", "-t", pane.id)
        sent = work.room("ann").send("Anyone?", to="bob")
        trace = traces.wait(sent, "failed")
        assert trace.cursor_before == trace.cursor_after
    status = work.fox("status", "dev").stdout
    assert f"bob (agent) pane {pane.id} dead, 1 undelivered: pane {pane.id} is gone" in status
    assert f"{sent.id} to bob: failed" in status
    assert "Loop: not running (start it: foxroom loop start)" in status


def test_a_clone_runs_one_loop_and_a_killed_one_does_not_keep_the_place(work, other):
    loop = work.loop()
    running = work.room().status().loop
    assert (running.running, running.pid, running.room) == (True, loop.pid, None)
    error = work.worktree("feature").json("relay", expect=3)
    assert error["error"] == "loop_running" and f"process {loop.pid}" in error["message"]
    assert "foxroom loop stop" in error["hint"]
    with delivering(other):
        assert other.room().status().loop.running
    loop.kill()
    loop.wait()
    assert not work.room().status().loop.running
    with delivering(work):
        assert work.room().status().loop.running


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_loop_cleanly(work, ending):
    loop = work.loop()
    loop.send_signal(ending)
    assert (loop.wait(PATIENCE), loop.output) == (0, "watching all rooms; Ctrl-C ends it\n")


def test_a_relay_for_one_room_serves_that_room_and_logs_json_lines(sandbox, work):
    pane, elsewhere = listener(work), recorder(sandbox)
    work.project().room("ops").join("bob", pane=elsewhere.id, type_into=True)
    relay = work.start("relay", "dev", "--json")
    work.project("ann").room("ops").send("In ops", to="bob")
    sent = work.room("ann").send("In dev", to="bob")
    assert texts_until(pane, "In dev") == ["In dev"]
    relay.terminate()
    assert relay.wait(PATIENCE) == 0
    ready, trace = map(json.loads, relay.output.splitlines())
    assert (ready["state"], trace["message_id"], trace["outcome"]) == ("watching", sent.id, "delivered")
    assert_nothing_typed(elsewhere)


def test_one_pane_in_two_rooms_gets_whole_lines_from_both(work):
    pane = listener(work)
    with delivering(work):
        work.project().room("ops").join("bob", pane=pane.id, type_into=True)
        work.project("ann").room("ops").send("In ops", to="bob")
        work.room("ann").send("In dev", to="bob")
        lines_until(pane, "In ops")
        assert sorted(texts_until(pane, "In dev")) == ["In dev", "In ops"]


def test_the_loop_writes_nothing_back_after_a_hard_reset(work):
    pane = listener(work)
    with delivering(work) as traces:
        traces.wait(work.room("ann").send("Committed", to="bob"))
        work.room("bob").tasks.add("Audit")
        work.commit_all()
        work.git("reset", "--hard", "HEAD~1")
        work.add_segment("probe", message("probe", "Probe", to="bob"))
        assert texts_until(pane, "Probe") == ["Committed", "Probe"]
    assert work.git("status", "--porcelain", "-uall") == "?? .foxroom/rooms/dev/timeline/probe.jsonl\n"
    assert "Committed" in work.messages()


def test_the_loop_ends_when_the_repository_is_deleted_and_leaves_nothing_behind(work):
    loop = work.loop()
    loop.send_signal(signal.SIGSTOP)  # wherever it is in its work
    os.waitpid(loop.pid, os.WUNTRACED)
    shutil.rmtree(work.path)
    loop.send_signal(signal.SIGCONT)
    assert loop.wait(PATIENCE) == 0
    assert "Traceback" not in loop.output
    assert not work.path.exists()


def test_the_loop_does_not_put_back_a_state_folder_that_is_being_deleted_and_serves_the_next_one(work):
    folder, passes, real_pass = work.state_folder, [], Timekeeper._pass
    with (
        mock.patch.object(Watcher, "wait", autospec=True, side_effect=Watcher.wait) as waits,
        mock.patch.object(Timekeeper, "_pass", lambda timekeeper: passes.append(real_pass(timekeeper))),
        delivering(work),
    ):
        wait_for(lambda: waits.call_count and passes, "the loop and its timers to be idle")
        before = waits.call_count
        shutil.rmtree(folder)
        wait_for(lambda: waits.call_count > before, "the loop to notice")
        assert not folder.exists()
        pane = listener(work)
        work.room("ann").send("Afterwards", to="bob")
        assert texts_until(pane, "Afterwards") == ["Afterwards"]
        assert work.room().status().loop.running
