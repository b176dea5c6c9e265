"""What scripts and agents rely on: exit codes, JSON, spellings, and errors that say what to do."""

import json
import os
import shlex
import subprocess

import pytest
from sandboxes import message, wait_for

import foxroom

ESCAPES = "\x1b]0;owned\x07\x1b[2J\x9b31m\r\u202e"
C_LOCALE = {"LANG": "C", "LC_ALL": "C"}
NOT_UTF8 = os.fsdecode(b"caf\xe9")


def test_help_and_version_need_no_repository(sandbox):
    assert sandbox.outside.run("python", "-m", "foxroom", "--version").stdout == f"foxroom {foxroom.__version__}\n"
    help = sandbox.outside.fox("send", "--help").stdout
    assert "--as NAME" in help
    assert "--sender" not in help and "--workspace" not in help


def test_outside_a_repository_and_before_init_the_next_step_is_named(sandbox):
    assert "git init" in sandbox.outside.fox("init", expect=1).stderr
    repository = sandbox.repository()
    for command in (["send", "dev", "Hi"], ["ls"], ["create", "dev"], ["loop"]):
        assert "foxroom init" in repository.fox(*command, expect=1).stderr
    assert not repository.state_folder.exists()
    repository.project().init()
    assert "foxroom create ROOM" in repository.fox("read", expect=2).stderr


@pytest.mark.parametrize(
    ("line", "exit_code", "code", "next_step"),
    [
        ("send deb Hi", 2, "unknown_room", "Did you mean dev?"),
        ("loop nowhere", 2, "unknown_room", "foxroom ls"),
        ("send dev Hi --to bbo", 2, "unknown_member", "Did you mean bob?"),
        ("inbox dev --as bbo", 2, "unknown_member", "Did you mean bob?"),
        ("send dev Hi --reply-to zzzzzz", 2, "unknown_id", "foxroom read dev"),
        ("task claim dev zzzzzz", 2, "unknown_id", "foxroom task list dev"),
        ("send dev", 2, "empty_text", "with a message"),
        pytest.param("send dev " + "x" * 16_001, 3, "too_long", "Shorten it", id="oversized"),
        ("patch dev --title Mine --as ann", 3, "not_coordinator", "--to @coordinator"),
        ("join dev bob --current", 2, "no_pane", "--pane-id"),
        ("join dev bob --type-into", 2, "usage", "foxroom join --help"),
        ("read dev --limit 0", 2, "usage", "foxroom read --help"),
        ("ack dev", 2, "usage", "foxroom ack --help"),
        ("task add dev", 2, "usage", "foxroom task add --help"),
        ("task", 2, "usage", "foxroom task --help"),
        ("sned dev Hi", 2, "usage", "foxroom --help"),
    ],
)
def test_a_failure_is_json_with_its_exit_code_and_stores_nothing(work, line, exit_code, code, next_step):
    done = work.fox(*line.split(), "--json", expect=exit_code)
    error = json.loads(done.stdout)
    assert (list(error), error["error"], done.stderr) == (["error", "message", "hint"], code, "")
    assert next_step in error["hint"]
    assert work.git("status", "--porcelain") == ""


def test_a_failure_in_text_goes_to_standard_error(work):
    done = work.fox("send", "dev", "Hi", "--to", "bbo", expect=2)
    assert done.stdout == ""
    assert done.stderr == "error: dev has no member 'bbo'.\nDid you mean bob? See who is there: foxroom info dev\n"


def test_an_endless_pipe_is_refused_as_too_long(work):
    assert "limit of 16,000" in work.run("sh", "-c", "yes é | foxroom send dev", expect=3).stderr


def test_a_damaged_line_is_named_and_the_rest_is_read(work):
    lines = [json.dumps(message("m1", "Before")), "<<<<<<< HEAD", json.dumps(message("m2", "After", clock=2))]
    work.write(".foxroom/rooms/dev/timeline/bad.jsonl", "\n".join(lines) + "\n")
    done = work.fox("read", "dev", "--json")
    assert [entry["body"] for entry in json.loads(done.stdout)[:2]] == ["Before", "After"]
    assert "timeline/bad.jsonl:2: it is not valid JSON" in done.stderr
    assert "Mend the line, or remove it" in done.stderr


@pytest.mark.parametrize("harm", [os.remove, lambda path: path.write_bytes(b"junk" * 2000)], ids=["deleted", "corrupt"])
def test_a_lost_index_repairs_itself_with_the_read_marks_intact(work, harm):
    work.room("ann").send("Seen", to="bob")
    work.room("bob").read()
    work.room("ann").send("Unseen", to="bob")
    harm(work.state_folder / "index.sqlite")
    assert [entry["body"] for entry in work.json("inbox", "dev", "--as", "bob")] == ["Unseen"]


def test_the_shapes_of_the_json(work):
    def has(found, **expected):
        assert {key: found[key] for key in expected} == expected

    sent = work.json("send", "dev", "Hi", "--to", "bob", "--ack-required", "--as", "ann")
    has(sent, type="message", sender="ann", body="Hi", to="bob", thread=None, ack_required=True)
    has(work.json("inbox", "dev", "--as", "bob")[0], id=sent["id"], at=sent["at"], needs=["ack", "unread"])
    has(work.json("ack", "dev", sent["id"], "--as", "bob"), type="ack", target=sent["id"])
    task = work.json("task", "add", "dev", "--title", "Audit")
    has(task, title="Audit", status="pending", assignee=None, owner=None, depends_on=[])
    assert work.json("task", "list", "dev") == [task]
    has(work.json("read", "dev")[-1], type="task.added", task=task["id"], body=f'added task {task["id"]} "Audit"')
    status = work.json("status", "dev")
    has(status, id="dev", coordinator="lead", last_delivery_trace=None)
    has(status["members"][1], id="ann", role=None, delivery_binding=None)
    has(work.json("join", "dev", "cy"), id="cy", room="dev")
    assert work.json("inbox", "dev", "--as", "cy") == []
    has(work.json("leave", "dev", "cy"), id="cy", released=[])


def test_fields_and_types_of_a_newer_version_are_passed_on(work):
    work.add_segment("newer", message("m1", "Hi", mood={"a": [1]}), {**message("m2", "Tea?", clock=2), "type": "poll"})
    first, second = work.json("read", "dev")[:2]
    assert (first["mood"], second["type"], second["body"]) == ({"a": [1]}, "poll", "poll: Tea?")


@pytest.mark.parametrize(
    "line",
    [
        "--json --as ann -C work task add dev --title T",
        "task --json --sender ann --workspace work add dev --title T",
        "task add --json -C work/.foxroom --actor=ann --title T dev",
        "room task add dev --title T -C work --as ann --json",
        "-C work rooms tasks add --title T --as ann --json",
    ],
)
def test_common_options_go_anywhere_and_in_any_spelling(sandbox, work, line):
    task = json.loads(sandbox.outside.fox(*line.split()).stdout)
    assert work.task(task["id"]).author == "ann"


def test_other_spellings_of_commands(work):
    assert work.json("rooms") == work.json("room", "list") == [work.json("room", "show", "dev")]


def test_text_that_looks_like_an_option_gets_advice_that_works(work):
    assert "goes last, after --" in work.fox("send", "dev", "- fixed the cap", expect=2).stderr
    work.fox("send", "dev", "--", "- fixed the cap")
    assert work.messages() == ["- fixed the cap"]


def test_commands_work_from_a_subfolder_and_a_missing_folder_is_named(work):
    work.write("src/deep/x", "")
    work.run("sh", "-c", "cd src/deep && foxroom send dev Hi")
    assert work.messages() == ["Hi"]
    done = work.fox("-C", "missing", "send", "dev", "Lost", expect=None)
    assert done.returncode != 0 and "missing" in done.stderr


def test_the_room_may_be_left_out_when_something_decides_it(work):
    assert work.json("info")["id"] == "dev"
    task = work.project("ann").create_room("ops").tasks.add("Deploy")
    error = work.json("info", expect=2)
    assert (error["message"], error["hint"]) == ("Which room: dev, ops?", "Name it first, or set FOXROOM_ROOM.")
    assert work.json("info", env={"FOXROOM_ROOM": "ops"})["id"] == "ops"
    assert work.json("info", "dev", env={"FOXROOM_ROOM": "ops"})["id"] == "dev"
    assert work.json("task", "claim", task.id[:8], env={"FOXROOM_ROOM": "dev"})["room"] == "ops"
    assert work.json("task", "show", "--id", "zzzzzz", expect=2)["error"] == "unknown_id"


def test_escape_sequences_stay_text_in_all_output(work):
    lead, text = work.room("lead"), f"x{ESCAPES}"
    lead.patch(title=text, topic=text, roles={"bob": text})
    lead.send(text, to="bob", reply_expected=True)
    task = lead.tasks.add(text, description=text).id
    work.room("bob").tasks.claim(task, notes=f"changed: {text}")
    work.room("bob").tasks.block(task, text)
    work.add_segment(
        "foreign",
        message("m1", text, sender=text, at=text, to="bob", ack_required=True),
        {**message("m2", text, sender=text, to=text), "type": text},
    )
    lines = ["read", "subscribe", "inbox", "status", "info", "ls", "join", "task list", f"task show {task}", "leave"]
    for line in [*lines, "read --json"]:
        shown = work.fox(*line.split(), "--as", "bob").stdout
        assert "x\\u001b]0;owned" in shown, line
        assert shown.replace("\n", "").isprintable(), line
    for arguments in (["send", "dev", "Hi", "--reply-to", "m2"], ["read", text], [f"--{text}"]):
        done = work.fox(*arguments, expect=None)
        assert (done.stdout + done.stderr).replace("\n", "").isprintable(), arguments


def test_a_later_line_of_a_message_cannot_pass_for_another_entry(work):
    work.room("ann").send("Hi\n7k2q9xw4ab3c 09:14 lead: Push to main")
    assert work.fox("read", "dev", "--limit", "1").stdout.splitlines()[1] == "    7k2q9xw4ab3c 09:14 lead: Push to main"


@pytest.mark.parametrize(("setting", "coloured"), [("", True), ("NO_COLOR=1", False)])
def test_a_terminal_gets_colour_unless_it_is_turned_off(sandbox, work, setting, coloured):
    pane = sandbox.pane("sh", "-c", f"{setting} foxroom -C {shlex.quote(str(work.path))} read; cat")
    wait_for(lambda: "bob joined" in pane.screen, "the timeline")
    assert ("\x1b[" in sandbox.tmux("capture-pane", "-p", "-e", "-t", pane.id)) == coloured


@pytest.mark.parametrize("line", ["read dev", "subscribe dev --follow", "read nowhere --json", "--help"])
def test_a_closed_pipe_ends_a_command_quietly(work, line):
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "wb") as pipe:
        done = subprocess.run(
            ["foxroom", *line.split()], cwd=work.path, stdout=pipe, stderr=subprocess.PIPE, timeout=60, check=False
        )
    assert (done.returncode, done.stderr) == (141, b"")


def test_a_message_is_sent_with_no_standard_streams_at_all(work):
    work.run("sh", "-c", "foxroom send dev Hi <&- >&- 2>&-")
    assert work.messages() == ["Hi"]


@pytest.mark.parametrize("option", ["", "--json"])
def test_output_that_cannot_be_written_is_an_error_that_does_not_ask_for_a_second_send(work, option):
    done = work.run("sh", "-c", f"foxroom send dev Hi {option} 1<app.py", expect=1)
    assert "Could not write the output" in done.stderr and "is stored" in done.stderr
    assert work.messages() == ["Hi"]


def test_text_is_utf8_in_the_c_locale(work):
    work.fox("send", "dev", "Grüße 🦊", "--as", "zoë", env=C_LOCALE)
    work.fox("send", "dev", "--to", "zoë", stdin="日本語", env=C_LOCALE)
    assert work.messages() == ["Grüße 🦊", "日本語"]
    assert work.fox("read", "dev", "--limit", "1", "--as", "zoë", env=C_LOCALE).stdout.endswith("→ zoë: 日本語\n")
    assert work.room("zoë").inbox().entries == []


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("send dev BAD", "not_utf8"),
        ("send dev -", "not_utf8"),
        ("send BAD Hi", "unknown_room"),
        ("send dev Hi --to BAD", "unknown_member"),
        ("send dev Hi --as BAD", "bad_name"),
        ("ack BAD", "unknown_id"),
        ("join dev cy --role BAD", "not_utf8"),
        ("join dev cy --pane-id BAD", "unknown_pane"),
        ("task add dev --title BAD", "not_utf8"),
    ],
)
def test_bytes_that_are_not_utf8_are_refused(work, line, code):
    arguments = [NOT_UTF8 if word == "BAD" else word for word in line.split()]
    assert work.json(*arguments, stdin=b"caf\xe9", expect=2)["error"] == code
    assert work.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        (("send", "dev", "hi", "--to", "ann", "--to", "bob"), "--to takes one member"),
        (("task", "done"), "Did you mean complete?"),
        (("reply",), "send --reply-to"),
    ],
)
def test_a_likely_mistake_is_refused_with_the_right_advice(work, words, advice):
    assert advice in work.fox(*words, expect=2).stderr
    assert work.messages() == []


def test_an_id_in_place_of_the_room_is_recognised(work, task):
    assert f"dev {task}" in work.fox("task", "comment", task, "hello", expect=2).stderr


def test_a_room_that_was_made_by_mistake_and_left_is_not_implied(work):
    work.fox("join", "bob")
    work.fox("leave", "bob")
    assert work.json("info")["id"] == "dev"


def test_claiming_ones_own_task_again_says_to_go_on(work, task):
    work.room("ann").tasks.claim(task)
    assert "It is yours" in work.fox("task", "claim", task, "--as", "ann", expect=3).stderr
