"""A redaction reaches every field of every event, and every copy, file, report and later commit of every clone."""

import json
import re
import subprocess

import every_event
import pytest
from every_event import READERS, said_by, without_rooms
from refusals import refused
from sandboxes import SOURCE

LEAK, HIDDEN = "swordfish", "[redacted]"
names = str.split

# Every field of `every_event` that holds a string must be in one of these two, so a new field has to be judged here.
TEXTS = names("""
    body title description notes reason subject topic goal brief review role name branch stream project task_id
    conversation command args options labels labels_was scopes scopes_was criteria criteria_was globs held_since
    completed in_flight blockers next
""")
NOT_TEXTS = names("""
    at sender type id to member notify session turn_time mode lead kind task thread reply_to role_at_send asked
    mentions remind story target about hides epic milestone owner question changed status was parent depends_on file
    commit source old_id related also_known_as assignee created_at updated_at closed_at submitter questioner
    respondent verifier interview follows verdict turn reminder owed fingerprint expires_at reservation winner until
    until_given shift why relieved absent unchanged_since offer by base also_to diffstat fork completion as clone
""")


def words_in(data):
    data = data if isinstance(data, bytes) else data.encode()
    return set(re.findall(rb"%s\w*" % LEAK.encode(), data))


def traces(*checkouts):
    """The planted words in each file of these checkouts, and of Foxroom's in their git folder."""
    found = {}
    for checkout in checkouts:
        files = [file for file in checkout.path.rglob("*") if ".git" not in file.relative_to(checkout.path).parts]
        for file in (*files, *checkout.state_folder.rglob("*")):
            if file.is_file() and (words := words_in(file.read_bytes())):
                found[str(file)] = words
        if words := words_in(checkout.git("diff", "--cached")):
            found[f"staged in {checkout.path}"] = words
    return found


def in_objects(checkout, *revisions):
    """The planted words in the commits, trees and files that these revisions bring."""
    ids = checkout.git("rev-list", "--objects", "--no-object-names", *revisions)
    command = ["git", "cat-file", "--batch"]
    return words_in(
        subprocess.run(command, cwd=checkout.path, input=ids.encode(), capture_output=True, check=True).stdout
    )


def reports(checkout):
    commands = [*READERS, ["minutes", "dev"], ["export", "dev", "--format", "jsonl"], ["export", "--html"]]
    said = {" ".join(command): "".join(said_by(checkout, *command, "--json")) for command in commands}
    said["jsonl"] = "".join(said_by(checkout, "export", "dev", "--format", "jsonl"))
    assert HIDDEN in said["jsonl"] and checkout.project().search(LEAK) == []
    return {command: words for command, text in said.items() if (words := words_in(text))}


def planted_history():
    """Each text is a word of its own, so that no field is hidden merely because another one says the same."""
    events = every_event.history()
    for event in events:
        for name in set(event).intersection(TEXTS):
            word = f"{LEAK}_{event['id']}_{name}"
            event[name] = {str: word, list: [word], dict: {word: 1}}[type(event[name])]
    return events


def redact_all(checkout, events):
    room = checkout.room()
    return [room.redact(event["id"]) for event in events if not set(event).isdisjoint(TEXTS)]


def test_every_field_and_type_is_judged():
    fields = {
        name for event in every_event.history() for name, value in event.items() if isinstance(value, str | list | dict)
    }
    assert fields == {*TEXTS, *NOT_TEXTS}
    page = (
        (SOURCE / "docs/reference/format.md").read_text().partition("\n## Events\n")[2].partition("### Derived ids")[0]
    )
    first_columns = re.findall(r"(?m)^\| ([^|]*)\|", page)
    types = {type for column in first_columns for type in re.findall(r"`(\w+\.\w+)`", column)}
    assert types <= {event["type"] for event in every_event.history()}


def test_no_word_is_left_in_this_clone_or_enters_a_commit(sandbox):
    work, events = without_rooms(sandbox), planted_history()
    sandbox.publish(work)
    side = work.worktree("side")
    work.add_segment("staged", *events[::2])
    work.git("add", "--all")
    side.add_segment("untracked", *events[1::2])
    before = {entry.id: entry.fields for entry in work.room().entries()}
    assert work.project().search(LEAK) and len(traces(work, side)) > 4

    redact_all(work, events)
    assert (traces(work, side), reports(work)) == ({}, {})
    after = {entry.id: entry.fields for entry in work.room().entries()}
    assert {name for id, fields in before.items() for name in fields if fields[name] != after[id][name]} <= set(TEXTS)
    side.project().commit(everything=True)
    work.commit_all()
    work.project().sync()
    assert in_objects(work, "--all") == set()


@pytest.mark.parametrize("way", ["sync", "pull"])
def test_no_word_is_left_in_a_clone_that_receives_the_redactions(sandbox, way):
    work, events = without_rooms(sandbox), planted_history()
    sandbox.publish(work)
    other = sandbox.clone("other")
    work.add_segment("planted", *events)
    work.project().sync()
    other.project().sync()
    other.project().commit(everything=True)
    other.git("reset", "--soft", "HEAD~1")
    assert other.project().search(LEAK) and len(traces(other)) > 3
    old = other.git("rev-parse", "--all").split()

    assert not any(done.erased for done in redact_all(work, events))
    if way == "sync":
        work.project().sync()
        other.project().sync()
    else:
        work.project().commit()
        work.git("push", "--quiet")
        other.git("pull", "--quiet")
        other.messages()
    assert (traces(other), reports(other), traces(work)) == ({}, {}, {})
    (other.state_folder / "index.sqlite").unlink()
    other.project().commit(everything=True)
    other.project().sync()
    assert (traces(other), in_objects(other, "--all", "--not", *old)) == ({}, set())


def entry(checkout, type):
    return next(entry for entry in checkout.room().entries() if entry.type == type)


def finalized_epic(checkout, where):
    """An epic with the word in one of the texts that proposals are made of."""
    text = {name: f"{name} {LEAK if name == where else 'plain'}" for name in SOURCES}
    epics = checkout.room("lead").epics
    goal = None if where == "title" else text["goal"]
    epic = epics.start(text["title"], goal=goal, scopes=[text["scope"].replace(" ", "-")])
    answers = {}
    for kind in ("constraint", "success"):
        question = epics.ask(epic.id, "Well?", kind=kind)
        epics.answer(question.id, f"{text[kind]}\n" + "and so on " * 300)
        answers[kind] = checkout.room().read()[-1].id
    epics.finalize(epic.id, "Brief")
    return epic.id, answers.get(where, epic.id)


def start_milestones(checkout, epic):
    room = checkout.room("lead")
    for proposal in room.epics.shape(epic):
        milestone = room.milestones.start(epic, proposal=proposal.id)
        room.milestones.criteria(milestone.id, "Also this")
        room.milestones.review(milestone.id, "block")


SOURCES = ("title", "goal", "scope", "constraint", "success")


@pytest.mark.parametrize("where", SOURCES)
def test_what_was_copied_into_proposals_and_milestones_goes_too(work, where):
    epic, source = finalized_epic(work, where)
    start_milestones(work, epic)
    own = work.room("lead").milestones.start(epic, "Made by hand", goal="Its own goal")
    assert work.room("lead").redact(source).erased
    assert traces(work) == {}
    milestones = work.room().milestones.list()
    assert next((one.title, one.goal) for one in milestones if one.id == own.id) == ("Made by hand", "Its own goal")
    assert sum("Also this" in one.criteria for one in milestones) == 2


def test_a_milestones_own_title_outlasts_its_proposals(work):
    epic, source = finalized_epic(work, "success")
    room = work.room("lead")
    proposal = room.epics.shape(epic)[-1]
    milestone = room.milestones.start(epic, "My own title", proposal=proposal.id)
    room.redact(source)
    assert "My own title" in (work.path / milestone.file).read_text() and traces(work) == {}


def late_task(work):
    task = work.room("ann").tasks.add(f"Use {LEAK}", labels=[LEAK], criteria=[f"{LEAK} works"])

    def copy(other):
        other.room("bob").tasks.claim(task.id)
        other.room("bob").tasks.edit(task.id, labels=["net"], criteria=["Also this"])

    return task.id, copy


def late_plan(work):
    epic, source = finalized_epic(work, "success")
    return source, lambda other: start_milestones(other, epic)


def late_reservation(work):
    made = work.room("ann").reservations().reserve(f"{LEAK}/**", "app.py", reason=f"For {LEAK}")

    def copy(other):
        for _ in range(2):
            other.room("ann").reservations().reserve(f"{LEAK}/**")
        other.room("ann").reservations().release()

    return made.id, copy


def late_text(work):
    task = work.room("ann").tasks.add("Log in", description=f"{LEAK}\ntwo")

    def copy(other):
        for line in ("TWO", "three"):
            other.room("bob").tasks.edit(task.id, description=f"{LEAK}\n{line}")

    return task.id, copy


def late_forward(work):
    sent = work.room("ann").send(LEAK)
    return sent.id, lambda other: other.room("bob").forward(sent.id, source="dev")


def test_a_forwarded_copy_goes_with_its_original(work):
    work.project("lead").create_room("ops")
    sent = work.room("ann").send(LEAK, subject=LEAK)
    copy = work.project("lead").room("ops").forward(sent.id, source="dev")
    work.room("bob").forward(copy.id, source="ops")
    assert work.room("ann").redact(sent.id).erased and (traces(work), work.warnings) == ({}, [])


@pytest.mark.parametrize("scene", [late_task, late_plan, late_reservation, late_text, late_forward])
@pytest.mark.parametrize("copies_were_synced", [False, True])
def test_copies_by_a_clone_that_had_not_heard_go_too(sandbox, work, other, scene, copies_were_synced):
    source, copy = scene(work)
    work.project().sync()
    other.project().sync()
    copy(other)
    if copies_were_synced:
        other.project().sync()
    old = other.git("rev-parse", "--all").split()
    work.room().redact(source)
    fresh = sandbox.clone()
    for clone in (work, other, work, fresh):
        clone.project().sync()
    for clone in (work, other, fresh):
        clone.project().commit(everything=True)
        assert (traces(clone), in_objects(clone, "--all", "--not", *old)) == ({}, set())
    (other.state_folder / "index.sqlite").unlink()
    timelines = [[entry.fields for entry in clone.room().entries()] for clone in (work, other, fresh)]
    assert timelines[0] == timelines[1] == timelines[2]


def test_a_title_or_label_can_be_given_again(work):
    tasks = work.room("ann").tasks
    task = tasks.add("Log in", description=LEAK, labels=["ui"])
    work.room("ann").redact(task.id)
    tasks.edit(task.id, title="Log in", labels=["ui"])
    tasks.edit(task.id, labels=["net"])
    tasks.claim(task.id)
    assert (work.task(task.id).title, work.room().read()[-1].fields["title"]) == ("Log in", "Log in")
    assert {"ui", "net"} <= set(work.task(task.id).labels)


def test_an_edit_hides_what_it_changed_and_what_carries_that_on(work):
    tasks = work.room("ann").tasks
    task = tasks.add("Log in", labels=["ui"])
    tasks.edit(task.id, labels=[LEAK], description=f"It is {LEAK}")
    edit = work.room().read()[-1]
    tasks.edit(task.id, labels=["net"], description=f"It is {LEAK}\nAnd more")
    tasks.edit(task.id, description="And more")
    assert work.room("ann").redact(edit.id).erased and traces(work) == {}
    shown = work.task(task.id)
    assert (shown.title, shown.description, set(shown.labels)) == ("Log in", "And more", {"ui", HIDDEN, "net"})


def test_a_path_goes_from_its_reservation_whichever_entry_is_named(work):
    reservations = work.room("ann").reservations()
    reservations.reserve(f"{LEAK}.txt")
    reservations.reserve(f"{LEAK}.txt", "app.py")
    reservations.release(f"{LEAK}.txt")
    assert work.room("ann").redact(work.room().read()[-1].id).erased and traces(work) == {}
    assert [one.globs for one in reservations.list()] == [["app.py"]]


def test_entries_that_quote_the_text_are_named(work):
    sent = work.room("ann").send(f"It is {LEAK}")
    quote = work.room("bob").send(f"Did you say: It is {LEAK}?")
    work.room("ann").redact(sent.id)
    assert quote.id in work.warnings[-1] and sent.id not in work.warnings[-1]


def test_an_entry_that_only_repeats_a_title_names_the_one_that_gave_it(work, task):
    work.room("bob").tasks.claim(task)
    work.room("bob").redact(work.room().read()[-1].id)
    assert f"foxroom redact dev {task}" in work.warnings[-1]


def test_staged_text_is_replaced_and_nothing_else_is_staged(work, task):
    side = work.worktree("side")
    side.room("ann").tasks.edit(task, description=LEAK)
    edit = work.room().read()[-1]
    side.git("add", "--all")
    side.write("app.py", "not staged\n")
    side.task_file(task).write_text(side.task_file(task).read_text() + "# not staged\n")
    assert not work.room("ann").redact(edit.id).erased
    side.git("commit", "--quiet", "--message", "Plain git")
    assert (traces(work, side), in_objects(work, "--all")) == ({}, set())
    assert "not staged" not in side.git("show") and side.git("diff").count("not staged") == 2
    assert HIDDEN in side.git("show", f"HEAD:.foxroom/rooms/dev/tasks/{task}.yaml")


def test_a_checkout_in_which_git_is_at_work_is_erased_afterwards(work):
    sent = work.room("ann").send(LEAK)
    work.git("add", "--all")
    lock = work.write(".git/index.lock", "")
    work.room("ann").redact(sent.id)
    assert LEAK.encode() not in (work.state_folder / "journal").read_bytes()
    lock.unlink()
    assert (work.messages(), traces(work)) == ([HIDDEN], {})


def test_text_that_a_stash_brings_back_is_erased_again(work):
    task = work.room("ann").tasks.add(f"Use {LEAK}")
    work.git("stash", "--include-untracked")
    work.room("ann").redact(task.id)
    work.git("stash", "pop")
    assert (work.task(task.id).title, traces(work)) == (HIDDEN, {})


@pytest.mark.parametrize("committer", ["foxroom commit", "the hook"])
def test_a_commit_that_was_undone_is_made_again_without_the_text(sandbox, work, committer):
    sandbox.publish(work)
    task = work.room("ann").tasks.add(f"Use {LEAK}")
    work.commit_all()
    work.git("branch", "old")
    work.room("ann").redact(task.id)
    work.git("reset", "--soft", "HEAD~1")
    if committer == "the hook":
        work.fox("hooks", "install", "--pre-commit")
        work.git("commit", "--quiet", "--all", "--message", "Again")
    else:
        work.project().commit()
    assert (traces(work), in_objects(work, "main")) == ({}, set())
    work.git("merge", "--quiet", "--no-edit", "old", expect=None)
    assert ".jsonl" not in work.git("ls-files", "--unmerged")


def test_a_file_that_cannot_be_read_is_not_called_erased_or_committed(work):
    task = work.room("ann").tasks.add(f"Use {LEAK}")
    work.task_file(task.id).write_text(work.task_file(task.id).read_text() + "broken: [\n")
    assert not work.room("ann").redact(task.id).erased
    assert any("may hold redacted text" in warning for warning in work.warnings)
    with refused("not_erased"):
        work.project().commit()


def test_a_commits_subject_leaves_the_index(work, task):
    work.commit_all(f"Use {LEAK}\n\nCloses-Task: {task}")
    assert not work.room().redact(entry(work, "task.completed").id).erased
    assert traces(work) == {}


def test_a_workers_output_and_an_agents_last_screen_go_too(work):
    request = work.room("ann").send(LEAK)
    work.write(f".git/foxroom/answers/{request.id}", LEAK)
    work.write(".git/foxroom/local/tries=bob.json", json.dumps({request.id: {"count": 1, "error": LEAK}}))
    work.write(".git/foxroom/local/last screen=bob.json", json.dumps({"code": 0, "text": LEAK}))
    assert work.room("ann").redact(request.id).erased and traces(work) == {}


def test_an_imported_task_is_redacted_by_its_id(work):
    work.fox("import", "beads", "dev", stdin=json.dumps({"id": "bd-1", "title": LEAK}))
    assert work.room().redact(work.task("bd-1").id).erased and traces(work) == {}
