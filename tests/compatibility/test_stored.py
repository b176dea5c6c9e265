"""What an earlier Foxroom stored opens whole, for ever. If one of these fails, mend the code and never the data."""

import re
import shutil

import pytest
import source
from hook_runner import Agent
from sandboxes import SOURCE
from stored import DIGESTS, RETRIED, Stored, differences, own_state_of, rooms_of

from foxroom.api.serving import Serving
from foxroom.features.fields.forms import STAND_IN

every_stored = pytest.mark.parametrize("stored", Stored.all(), ids=lambda stored: stored.name)


def shown_events(checkout):
    project = checkout.project("lead")
    return {(name, entry.id): entry.fields for name in project.room_names() for entry in project.room(name).entries()}


def as_shown(events):
    shown = {key: dict(event) for key, event in events.items()}
    for (room, _), event in events.items():
        for id, names in event.get("hides", {}).items():
            shown[room, id] |= dict.fromkeys(names, "[redacted]")
    return shown


def unstored(types):
    return sorted(types - {event["type"] for stored in Stored.all() for event in stored.events().values()})


def test_no_stored_repository_has_changed_or_gone():
    digests = dict(line.split() for line in DIGESTS.read_text().splitlines())
    assert {stored.name: stored.digest() for stored in Stored.all()} == digests
    assert "format-1" in digests


def test_each_type_of_event_that_the_code_or_the_manual_knows_is_stored():
    tables = (
        (SOURCE / "docs/reference/format.md")
        .read_text()
        .partition("### Rooms and members")[2]
        .partition("### Derived")[0]
    )
    documented = {word for cell in re.findall(r"(?m)^\| (`.*?) \|", tables) for word in cell.split("`")[1::2]}
    written = source.written_event_types()
    families = {type.partition(".")[0] for type in documented | written if "." in type}
    named = {text for text in source.texts() if re.fullmatch(r"\w+\.\w+", text) and text.partition(".")[0] in families}
    actions = {type.partition(".")[2] for type in documented} - {"pulse"}  # other constants of the same names
    known = {type for type in documented | (written - actions) | named if not type.endswith(STAND_IN)}
    assert {"pulse", "task.claimed", "shift.lost"} <= written | named, "the source is no longer understood"
    assert unstored(known) == [], "Add each to tests/helpers/every_event.py, then run: make stored-repository NAME=…"


@every_stored
def test_it_holds_no_path_of_the_machine_that_wrote_it(stored):
    for file in filter(lambda file: file.is_file(), stored.folder.rglob("*")):
        assert not re.search(r"foxroom-test-|\.venv|/(tmp|home|Users|root|var)/", file.read_text()), file


@every_stored
def test_the_clone_that_wrote_it_finds_all_as_it_was(sandbox, stored):
    checkout = stored.own_clone(sandbox)
    before = checkout.git("status", "--porcelain", "--untracked-files=all")
    with stored.at_its_time():
        assert shown_events(checkout) == as_shown(stored.events())
        assert list(differences(stored.recorded["rooms"], rooms_of(checkout))) == []
        assert list(differences(stored.recorded["own"], own_state_of(checkout))) == []
    assert checkout.warnings == []
    assert checkout.git("status", "--porcelain", "--untracked-files=all") == before


@every_stored
def test_a_new_clone_gets_all_that_was_pushed(sandbox, stored):
    checkout = stored.new_clone(sandbox)
    with stored.at_its_time():
        checkout.project("lead").sync()
        assert shown_events(checkout) == as_shown(stored.events(pushed_only=True))
        assert list(differences(stored.recorded["rooms"], rooms_of(checkout))) == []
    assert checkout.warnings == []
    assert {finding.kind for finding in checkout.project().doctor()} <= {"loop"}  # its reminders are due


@every_stored
def test_its_commits_alone_have_all_but_what_came_by_sync(sandbox, stored):
    checkout = stored.new_clone(sandbox)
    expected, found = as_shown(stored.events(pushed_only=True)), shown_events(checkout)
    assert [event["sender"] for key, event in expected.items() if found.get(key) != event] == ["cy", "cy"]
    assert found.keys() <= expected.keys()
    assert checkout.warnings == []


@every_stored
def test_its_tokens_leases_retries_and_deliveries_go_on(sandbox, stored):
    checkout = stored.own_clone(sandbox)
    project = checkout.project("lead")
    with stored.at_its_time():
        holders = [project.tokens.find(secret) for secret in stored.recorded["tokens"]]
        assert [(token.member, token.read_only) for token in holders] == [
            ("bob", False),
            ("ann", True),
            ("lead", False),
        ]
        assert project.tokens.for_server().token == stored.recorded["tokens"][-1]
        assert [mail.body for mail in project.acting_as("worker").mailbox.inbox(lease="1h")] == ["Second job"]
        repeat = Serving(project).once(
            **RETRIED, do=lambda once: once.mailbox.send(None, "Again", to="bob"), again=list
        )
        assert repeat[-1]["body"] == "Deployed."
    bob = Agent(checkout, name=None)  # known by its session alone
    assert bob.hears("step").count("Deployed.") == 1
    assert "Deployed." not in bob.hears("step")


@every_stored
def test_it_takes_new_writes_and_passes_them_on(sandbox, stored):
    checkout = stored.own_clone(sandbox)
    (edited,) = checkout.path.glob(".foxroom/rooms/team/api/epics/*.yaml")
    edited.write_text(edited.read_text().replace("Halve the failures", "End the failures"))
    for command in (
        ["send", "team/api", "Back after the upgrade."],
        ["task", "claim", "team/api", "fix-login"],
        ["task", "complete", "team/api", "fix-login"],
        ["commit", "--all"],
        ["sync"],
    ):
        said = checkout.fox(*command, "--as", "ann").stderr
        assert "Recorded the hand edit" in said if command[0] == "commit" else said == ""
    assert "status: completed" in (checkout.path / ".foxroom/rooms/team/api/tasks/fix-login.yaml").read_text()
    checkout.fox("review", "origin/main..HEAD", "--check")
    checkout.git("push", "--quiet")

    later = stored.new_clone(sandbox)
    shutil.rmtree(checkout.path)
    assert shown_events(later).items() >= as_shown(stored.events()).items()
    room = later.project("lead").room("team/api")
    assert "Back after the upgrade." in [entry.body for entry in room.read()]
    assert room.epics.show().goal == "End the failures"
    history = [entry for entry in room.tasks.show("fix-login").history if entry.type != "task.commented"]
    assert [entry.type for entry in history] == ["task.added", "task.claimed", "task.completed"]
    assert history[1].fields["confirmed"], "its config.yaml asks for that"
    assert later.warnings == []
