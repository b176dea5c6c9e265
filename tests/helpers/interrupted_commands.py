"""Commands to interrupt. Each ordeal sets its command up afresh, and afterwards checks the promises."""

import json
import shutil
from itertools import count

from fault_injection import KILL_GROUP, NO_SPACE
from hook_runner import payload
from panes import lines_until, listener
from remotes import pushed_messages

_LONGEST_DELAY = 0.01  # seconds, about as long as a git command takes
_UNTIL_DELIVERED = """\
import foxroom
loop = foxroom.Project().loop()
loop.run(on_trace=lambda trace: (trace.message_id, trace.outcome) == ("{}", "delivered") and loop.stop())
"""
_AS_A_HOOK = """\
import os
from foxroom import agent_hook
its_input, given = os.pipe()
os.write(given, {!r})
os.close(given)
os.dup2(its_input, 0)
os.environ["FOXROOM_ACTOR"] = "bob"
agent_hook.main("claude", waits=False)
"""


def in_segments(checkout):
    lines = [json.loads(line) for segment in checkout.segments() for line in segment.read_text().splitlines()]
    return sorted(line["body"] for line in lines if line["type"] == "message")


class Ordeal:
    def __init__(self, work, launch):
        self.work, self._launch = work, launch
        self.acknowledged, self._numbers = [], count()
        work.allow_floods()
        self.set_up()

    def set_up(self):
        pass

    def undergo(self, fault=None, step=0, delay=0.0):
        outcome = self._launch(self.work, self.command(), fault, step, delay)
        assert fault or outcome.code == 0, outcome.output
        try:
            self.assert_git_is_free()
            self.check(outcome)
            self.say()
            assert sorted(self.work.messages()) == sorted(self.acknowledged)
            assert self.work.warnings == []
        except Exception as failure:
            failure.add_note(f"after {fault} at step {step}, {delay} s late: {outcome}")
            raise
        return outcome

    def at_every_step(self, fault):
        """Until the command gets to its end first."""
        for step in count(1):
            if (outcome := self.undergo(fault, step)).steps < step:
                return
            yield outcome

    def at_random_steps(self, fault, random):
        self.undergo()  # the first time has steps of its own
        steps = self.undergo().steps
        while True:
            delay = _LONGEST_DELAY * random.random() ** 2 if fault == KILL_GROUP else 0
            outcome = self.undergo(fault, step := random.randint(1, steps), delay)
            if outcome.was_killed or (fault == NO_SPACE and outcome.steps >= step):  # else it had ended by then
                yield outcome

    def fresh_text(self):
        return f"text {next(self._numbers):05}."

    def say(self, checkout=None, **how):
        entry = (checkout or self.work).room("ann").send(self.fresh_text(), **how)
        self.acknowledged.append(entry.body)
        return entry

    def seal_segment(self):
        self.work.write("app.py", self.fresh_text())
        self.work.git("add", "app.py")

    def assert_git_is_free(self):
        git = self.work.path / ".git"
        assert [*git.glob("*.lock"), *git.glob("refs/heads/*.lock"), *git.glob("refs/remotes/*/*.lock")] == []
        assert list(self.work.path.glob(".foxroom/**/*-tmp")) == []


class Send(Ordeal):
    def command(self):
        self.text = self.fresh_text()
        return ["send", "dev", self.text, "--to", "bob", "--as", "ann"]

    def check(self, outcome):
        """A failure that is reported means that nothing was stored, or the caller's next try would double it."""
        times = self.work.messages().count(self.text)
        assert times in ((0, 1) if outcome.was_killed else (0,) if outcome.code else (1,))
        self.acknowledged += [self.text] * times
        self.say()
        assert in_segments(self.work) == sorted(self.acknowledged)


class SendToANewSegment(Send):
    def command(self):
        self.seal_segment()
        return super().command()


class TaskEdit(Ordeal):
    def set_up(self):
        self.task = self.work.room("lead").tasks.add("Audit").id

    def command(self):
        self.titles = self.work.task(self.task).title, self.fresh_text()
        return ["task", "edit", "dev", self.task, "--title", self.titles[1], "--as", "lead"]

    def check(self, outcome):
        title = self.work.task(self.task).title
        assert title in (self.titles if outcome.was_killed else [self.titles[outcome.code == 0]])
        assert any(title in self.work.task_file(self.task).read_text() for title in self.titles)
        self.work.project().commit()
        assert title in self.work.task_file(self.task).read_text()


class Commit(Ordeal):
    def command(self):
        for _ in range(2):
            self.say()
            self.seal_segment()
        return ["commit"]

    def check(self, outcome):
        if outcome.code:
            self.work.project().commit()
        assert self.work.git("status", "--porcelain") == "M  app.py\n"
        assert in_segments(self.work) == sorted(self.acknowledged)


class Sync(Ordeal):
    def set_up(self):
        self.work.sandbox.publish(self.work)
        self.other = self.work.sandbox.clone("other")
        self.work.git("config", "remote.origin.receivepack", "setsid --wait git-receive-pack")  # a host lives on

    def command(self):
        self.say(self.other)
        self.other.project().sync()
        self.say()
        return ["sync"]

    def check(self, outcome):
        if outcome.code:
            self.work.project().sync()
        assert pushed_messages(self.work.sandbox) == sorted(self.acknowledged)


class ConfirmedClaim(Sync):
    def command(self):
        self.task = self.work.room("lead").tasks.add(self.fresh_text()).id
        return ["task", "claim", "dev", self.task, "--sync", "--as", "ann"]

    def check(self, outcome):
        """It counts here only if the remote has it."""
        owner = self.work.task(self.task).owner
        assert outcome.code or owner == "ann"
        if owner:
            self.other.project().sync()
            assert self.other.task(self.task).owner == "ann"
        for clone in (self.work, self.other):
            clone.project().sync()
        assert self.work.task(self.task) == self.other.task(self.task)


class OverAllHistory(Ordeal):
    """Its steps grow with the room, so the room starts over, or no walk through them would end."""

    def set_up(self):
        self.work.commit_all()

    def start_over(self):
        self.work.git("clean", "-fdq")
        shutil.rmtree(self.work.state_folder)
        self.acknowledged.clear()
        self.say()


class Rebuild(OverAllHistory):
    def command(self):
        self.start_over()
        self.work.room("bob").read(limit=None)
        self.unread = self.say(to="bob").body
        (self.work.state_folder / "index.sqlite").write_bytes(b"not a database" * 500)
        return ["inbox", "dev", "--as", "bob"]

    def check(self, outcome):
        assert [entry.body for entry in self.work.room("bob").inbox().entries] == [self.unread]


class FirstCommand(OverAllHistory, Send):
    def command(self):
        self.start_over()
        shutil.rmtree(self.work.state_folder)
        return super().command()


class Delivery(Ordeal):
    def set_up(self):
        self.pane = listener(self.work)

    def command(self):
        self.work.room("bob").read(limit=None)
        self.entry = self.say(to="bob")
        return _UNTIL_DELIVERED.format(self.entry.id)

    def check(self, outcome):
        """A kill between typing and recording repeats it."""
        last = self.say(to="bob")
        assert self._launch(self.work, _UNTIL_DELIVERED.format(last.id)).code == 0
        typed = "\n".join(lines_until(self.pane, last.body))
        assert typed.count(self.entry.body) in ((1, 2) if outcome.code else (1,))


class HookDelivery(Ordeal):
    def set_up(self):
        for event in ("SessionStart", "UserPromptSubmit"):
            self._launch(self.work, self.hook(event))

    def hook(self, event="PostToolUse"):
        return _AS_A_HOOK.format(payload(self.work, event).encode())

    def command(self):
        self.text = self.say(to="bob").body
        return self.hook()

    def check(self, outcome):
        heard = outcome.output + self._launch(self.work, self.hook()).output
        assert heard.count(self.text) in ((1, 2) if outcome.code else (1,))


ORDEALS = [
    Send,
    SendToANewSegment,
    TaskEdit,
    Commit,
    Sync,
    ConfirmedClaim,
    Rebuild,
    FirstCommand,
    Delivery,
    HookDelivery,
]
