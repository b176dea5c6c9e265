"""A person who is addressed is notified, on the desktop and in tmux."""

import os

import pytest
from panes import delivering, shell
from sandboxes import wait_for

ADA = "ada@example.com"  # the git user
_NOTIFY_SEND = """\
#!/bin/sh
printf '%s\\t%s\\t%s\\t%s\\n' "$@" >> "$HOME/notified"
"""


@pytest.fixture
def desktop(sandbox):
    """Returns the title and body of each notification, once the last has this title."""
    program, log = sandbox.outside.write("bin/notify-send", _NOTIFY_SEND), sandbox.outside.write("notified", "")
    program.chmod(0o755)
    os.environ["PATH"] = f"{program.parent}{os.pathsep}{os.environ['PATH']}"

    def until(title):
        wait_for(lambda: f"\t--\t{title}\t" in log.read_text(), f"the notification {title!r}")
        return dict(line.split("\t")[2:] for line in log.read_text().splitlines())

    until.log = log
    return until


def test_the_first_line_is_the_title_and_only_what_is_for_a_person_gives_one_once(work, desktop):
    work.room().send("Hello")
    with delivering(work):
        work.room("ann").send("Chatter")
        work.room("ann").send("For an agent", to="bob")
        work.room("ann").send("May I deploy?\nThe details follow.", to=ADA)
        assert desktop("May I deploy?") == {"May I deploy?": f"From ann to {ADA}. See: foxroom inbox dev"}
    work.room("ann").send("Look, @ada")
    with delivering(work):
        desktop("Look, @ada")
    assert len(desktop.log.read_text().splitlines()) == 2


def test_a_backlog_is_one_notification_with_the_most_urgent_as_its_title(work, desktop):
    work.room().send("Hello")
    for number, priority in enumerate((3, 1, 3, 3, 3)):
        work.room("ann").send(f"Number {number}", to=ADA, priority=priority)
    with delivering(work):
        assert desktop("Number 1") == {"Number 1": f"From ann to {ADA}, and 4 more. See: foxroom inbox dev"}


def test_mail_notifies_the_git_user_who_is_in_no_room_and_nobody_on_another_machine(work, other, desktop):
    other.room().join("pat", person=True)
    other.commit_all()
    other.git("push", "--quiet")
    work.git("pull", "--quiet")
    work.room("ann").send("For pat", to="pat")
    work.project("ann").room("mail").send("The text", subject="The subject", to=ADA)
    with delivering(work):
        assert list(desktop("The subject")) == ["The subject"]


def test_text_that_looks_like_commands_or_formats_stays_text(sandbox, work, desktop):
    pane = shell(sandbox)
    socket = work.room().join(ADA, pane=pane.id).delivery_binding.transport_endpoint
    viewer = sandbox.pane("env", "-u", "TMUX", "tmux", "-S", socket, "attach-session", "-t", pane.id)
    wait_for(lambda: sandbox.tmux("list-clients"), "the client to attach")
    text = "--help ## #(touch ran) #{pid} #[fg=red] %H $(touch ran) `touch ran` <b>'\"\\ ;"
    with delivering(work):
        work.room("ann").send(f"{text}\x1b[2J\nSecond line", to=ADA)
        title = f"{text}\\u001b[2J"
        desktop(title)
        wait_for(lambda: "foxroom: --help" in viewer.screen, "the status line")
        assert f"foxroom: {title} | From ann" in viewer.screen
    assert not list(sandbox.root.rglob("ran")) and not os.path.exists("ran")
