"""`foxroom top` in a real tmux, at 80 by 24 and without colour."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from hook_runner import Agent
from landings import commit, files_on, finish, start
from sandboxes import wait_for
from stand_in_teams import confined

ADA = "ada@example.com"
HOSTILE = "[red]a[/] [@click=app.quit]b \x1b]0;title\x07 \x1b[2J"


class Screen:
    def __init__(self, sandbox, pane):
        self._tmux, self.pane = sandbox.tmux, pane

    def text(self):
        return self._tmux("capture-pane", "-p", "-t", self.pane)

    def shows(self, *texts):
        wait_for(lambda: all(text in self.text() for text in texts), f"top to show {texts}")

    def press(self, *keys):
        self._tmux("send-keys", "-t", self.pane, *keys)


@pytest.fixture
def top(sandbox, work):
    def start():
        size = ("-x", "80", "-y", "24", "-e", "NO_COLOR=1")
        command = ("foxroom", "top", "-C", work.path)
        screen = Screen(sandbox, sandbox.tmux("new-session", "-d", *size, "-P", "-F", "#{pane_id}", *command))
        screen.shows("you are")
        return screen

    work.room().join()
    return start


def test_it_shows_each_agent_with_its_task_and_code(work, top):
    _, ann = start(work, "ann")
    ann.room("ann").join("ann")
    commit(ann, {"app.py": "ann\n"})
    ann.write("new.txt", "")
    [row] = (line.split() for line in top().text().splitlines() if line.split()[:1] == ["ann"])
    assert row[2:] == ["Work", "of", "ann", "ann", "+1", "-0", "1", "0"]


def test_a_question_arrives_and_is_answered(work, top):
    screen = top()
    asked = work.room("ann").send("Five attempts or ten?", to=ADA, reply_expected=True)
    screen.shows("reply ann: Five attempts or ten?")
    screen.press("a")
    screen.shows("1  Reply")
    screen.press("1")
    screen.shows("then Enter")
    screen.press("Fi")
    screen.shows("┃Fi ")
    screen.press("Escape")
    screen.shows("Landing queue")
    screen.press("a")
    screen.shows("1  Reply")
    screen.press("1")
    screen.shows("┃Fi ")
    screen.press("ve", "Enter")
    assert work.room("ann").await_reply(asked.id, timeout=30).entry.body == "Five"
    wait_for(lambda: "Landing queue" in screen.text() and "Needs you (1)" not in screen.text(), "the row to go")


def test_a_pasted_text_is_sent_whole_and_a_refused_one_is_kept(sandbox, work, top):
    screen = top()
    screen.press("w")
    screen.shows("┃Write")
    sandbox.tmux("set-buffer", "one\ntwo", ";", "paste-buffer", "-p", "-t", screen.pane)
    screen.shows("┃two")
    screen.press("Enter")
    wait_for(lambda: work.messages() == ["one\ntwo"], "the message")
    screen.shows("┃Write")
    work.room("lead").close()
    screen.press("too late", "Enter")
    screen.shows("closed", "┃too late")


def test_finished_work_is_read_approved_and_landed(work, top):
    work.room("lead").patch(review_required=True)
    id, _ = finish(work, "ann")
    screen = top()
    screen.shows("Landing queue (1)")
    screen.press("v")
    screen.shows("nobody has approved it", "1  Approve")
    screen.press("d")
    screen.shows("+fine")
    screen.press("q")
    screen.shows("1  Approve")
    screen.press("1")
    screen.shows("it is ready to land")
    screen.press("l")
    wait_for(lambda: not work.task(id).unmerged, "the landing")
    assert (files_on(work), work.task(id).reviewer) == (["ann.txt"], ADA)


def test_an_approval_is_shown_in_full_and_given(work, top):
    screen, call = top(), {"tool_name": "Bash", "tool_input": {"command": "rm -r build " + "x" * 200 + " && ls"}}
    with ThreadPoolExecutor() as pool:
        answer = pool.submit(Agent(work, "claude").at_work().raw, "dialog", **call)
        screen.shows("approval bob is waiting")
        screen.press("Enter")
        screen.shows("&& ls", "1  Approve")
        screen.press("1")
        assert json.loads(answer.result(30))["hookSpecificOutput"]["decision"]["behavior"] == "allow"


def test_users_text_stays_text(sandbox, work, top):
    work.room("ann").tasks.claim(work.room("ann").tasks.add("[b]Bold[/b]").id)
    work.room("ann").send(HOSTILE, to=ADA)
    screen = top()
    screen.shows("[b]Bold[/b]", "unread ann: [red]a[/]")
    screen.press("a")
    screen.shows("[@click=app.quit]b", "]0;title")
    assert sandbox.tmux("display-message", "-p", "-t", screen.pane, "#{pane_title}") != "title"


def test_up_opens_it_once_beside_the_agents_and_down_closes_it(sandbox, work):
    def windows():
        return sandbox.tmux("list-windows", "-a", "-F", "#{window_name} #{window_panes}", expect=None).splitlines()

    with confined(sandbox):
        screen = Screen(sandbox, work.json("up", "api=claude", "--top")["top"])
        screen.shows(f"you are {ADA}", "api")
        sandbox.tmux("select-window", "-t", screen.pane)
        assert work.json("up", "ui=claude", "--top")["top"] == screen.pane
        assert [line.split()[-1] for line in windows()] == ["2", "1"]
        work.fox("down")
        wait_for(lambda: not windows(), "its window to close")


def test_a_key_jumps_to_an_agents_pane(sandbox, work):
    with confined(sandbox):
        work.project().create_room("solo")
        team = work.json("up", "api=claude", "--top", "--room", "solo")
        client = Screen(
            sandbox, sandbox.pane("env", "-u", "TMUX", "-u", "TMUX_PANE", "tmux", "attach", "-t", team["top"]).id
        )
        client.shows("you are")
        client.press("p")
        shown = ("list-clients", "-F", "#{pane_id}")
        pane = team["agents"][0]["delivery_binding"]["mux_pane_id"]
        wait_for(lambda: sandbox.tmux(*shown) == pane, "the client to show the agent")


def test_without_a_terminal_it_names_the_report(work):
    assert "foxroom catchup" in work.fox("top", expect=2).stderr


def test_the_timeline_stays_at_its_end(work, top):
    for number in range(30):
        work.room().send(f"Earlier {number}")
    screen = top()
    screen.shows("Earlier 29")
    work.room().send("The latest")
    screen.shows("The latest")


def test_without_colour_the_text_and_the_chosen_row_can_be_seen(sandbox, work, top):
    for text in ("First", "Second"):
        work.room("ann").send(text, to=ADA)
    screen = top()

    def styled():
        return sandbox.tmux("capture-pane", "-p", "-e", "-t", screen.pane)

    for text in ("First", "Second"):
        screen.shows(f"▶ unread ann: {text}")
        screen.press("Down")
    assert not re.search(r"[;\[][34][0-8][;m]", styled())
    screen.press("BTab")
    wait_for(lambda: re.search(r"\x1b\[(\d+;)*7(;\d+)*m.*active", styled()), "an agent's row to be reversed")


def test_a_warning_about_a_message_is_shown(work, top):
    work.room().join("claude")
    screen = top()
    screen.press("w")
    screen.shows("┃Write")
    screen.press("@cluade hello", "Enter")
    screen.shows("Did you mean")


def test_a_damaged_file_is_a_warning_and_an_unknown_room_an_error(sandbox, work, top):
    work.write(".foxroom/rooms/dev/timeline/broken.jsonl", "not json\n")
    top().shows("valid JSON")
    pane = sandbox.pane("sh", "-c", f"foxroom top deb -C {work.path}; exec cat")
    Screen(sandbox, pane.id).shows("error:", "dev")
