"""A base of its own, and a base that several clones push to."""

import pytest
from landings import commit, files_on, finish, land, start, tip, with_check
from scenes import exchange


@pytest.fixture
def night(work):
    work.room("lead").patch(base="night")
    work.commit_all()


@pytest.mark.parametrize("name", ["-x", "a b", "a..b", "HEAD", "refs/heads/x", "x.lock", "$(x)"])
def test_a_base_is_a_plain_branch_name(work, name):
    assert "night" in work.fox("patch", "dev", f"--base={name}", "--as", "lead", expect=2).stderr


def test_a_base_of_its_own_leaves_main_alone_and_keeps_up_with_it(work, night):
    runs = with_check(work)
    id, _ = finish(work, "ann")
    assert (land(work), files_on(work), files_on(work, "night")) == ({id: "landed"}, [], ["ann.txt"])
    commit(work, {"day.txt": "fine\n"})
    assert (land(work), files_on(work, "night"), runs()) == ({}, ["ann.txt", "day.txt"], 2)
    commit(work, {"day.txt": "broken\n"})
    before = tip(work, "night")
    assert (land(work), tip(work, "night")) == ({}, before)


@pytest.mark.parametrize("how", ["--no-ff", "--squash"])
def test_a_base_starts_afresh_once_it_is_in_main(work, night, how):
    first, _ = finish(work, "ann", {"a.txt": "one\n"})
    land(work)
    work.git("merge", "--quiet", "--no-commit", how, "night")
    work.git("commit", "--quiet", "-m", "Last night")
    commit(work, {"a.txt": "two\n"})
    second, _ = finish(work, "bob")
    assert (land(work), work.task(first).unmerged) == ({second: "landed"}, False)
    assert work.git("log", "--format=%b", "main..night").split() == ["Closes-Task:", second]
    assert work.git("show", "night:a.txt") == "two\n"


def test_a_base_that_conflicts_with_main_holds_all_back_and_says_how_to_go_on(work, night):
    finish(work, "ann", {"app.py": "night\n"})
    land(work)
    commit(work, {"app.py": "day\n"})
    finish(work, "bob")
    assert "git merge main" in work.fox("land", expect=3).stdout


def test_the_loser_of_a_race_checks_again_and_nothing_is_forced(sandbox, work, other):
    first, _ = finish(work, "ann")
    second, _ = finish(other, "bob")
    runs = with_check(other, f"[ -e ann.txt ] || foxroom land --push -C {work.path}")
    assert (land(other, push=True), runs()) == ({second: "landed"}, 2)
    fresh = sandbox.clone()
    assert (files_on(fresh), [fresh.task(id).unmerged for id in (first, second)]) == (
        ["ann.txt", "bob.txt"],
        [False] * 2,
    )
    work.git("pull", "--quiet")


def test_a_remote_that_refuses_the_push_leaves_the_base_where_it_was(sandbox, work, other):
    sandbox.outside.write("remote.git/hooks/pre-receive", "#!/bin/sh\necho protected; exit 1\n").chmod(0o755)
    id, _ = finish(work, "ann")
    said = work.fox("land", "--push", expect=3).stdout
    assert "protected" in said and "--base night" in said
    assert (files_on(work), work.task(id).unmerged) == ([], True)


def test_another_clones_code_is_checked_only_when_a_person_names_it(work, other):
    id, ann = finish(other, "ann")
    ann.git("push", "--quiet", "origin", "ann")
    other.project().commit(everything=True)
    exchange(other, work)
    runs = with_check(work)
    assert land(work) == {id: "waiting"}
    work.fox("land", "dev", id, "--as", "bob", expect=3)
    assert runs() == 0
    assert (land(work, id), runs()) == ({id: "landed"}, 1)


def test_a_squash_on_a_host_that_drops_trailers_keeps_the_completion(sandbox, work, night, other):
    id, _ = finish(work, "ann")
    land(work, push=True)
    host = sandbox.clone()
    host.git("merge", "--quiet", "--squash", "origin/night")
    host.git("commit", "--quiet", "-m", "Last night")
    host.git("push", "--quiet", "origin", "main", ":night")
    assert sandbox.clone().task(id).outcome.startswith("landed; 1 file")
    work.git("pull", "--quiet", "--prune")
    assert (work.task(id).unmerged, land(work, push=True)) == (False, {})


@pytest.mark.parametrize("old_base", ["is kept", "is deleted"])
def test_work_that_outlasts_a_squash_brings_only_its_own_changes(work, night, old_base):
    finish(work, "ann", {"old.txt": "one\n", "shared.txt": "one\n"})
    land(work)
    id, bob = start(work, "bob", on="night")
    commit(bob, {"bob.txt": "fine\n"})
    second, cy = start(work, "cy", on="night")
    cy.git("rm", "--quiet", "old.txt")
    commit(cy, {"shared.txt": "two\n"})
    cy.git("commit", "--quiet", "-m", "Remove it")
    cy.room("cy").tasks.complete(second)
    land(work)
    work.git("merge", "--quiet", "--squash", "night")
    work.git("commit", "--quiet", "-m", "Last night")
    if old_base == "is deleted":
        work.git("branch", "-D", "night")
    land(work)
    bob.git("merge", "--quiet", "--no-edit", "night")
    assert files_on(bob, "HEAD") == ["bob.txt", "shared.txt"]
    assert bob.room("bob").tasks.complete(id).diffstat == "1 file, +1 -0"
    assert (land(work), files_on(work, "night")) == ({id: "landed"}, ["bob.txt", "shared.txt"])


def test_a_file_that_main_deletes_after_the_squash_stays_deleted(work, night, other):
    finish(work, "ann")
    land(work, push=True)
    work.git("merge", "--quiet", "--squash", "night")
    work.git("commit", "--quiet", "-m", "Last night")
    work.git("rm", "--quiet", "ann.txt")
    work.git("commit", "--quiet", "-m", "Remove it")
    land(work)
    assert files_on(work, "night") == []


def test_a_review_shows_whole_what_agents_committed_in_part_and_nothing_of_an_earlier_night(work, night):
    finish(work, "cy")
    land(work)
    id, ann = start(work, "ann", on="night")
    asked = ann.room("ann").send("Keep emoji?", to="lead", reply_expected=True)
    ann.write("ann.txt", "fine\n")
    ann.commit_all()
    work.room("lead").send("Yes", reply_to=asked.id)
    work.git("merge", "--quiet", "--squash", "night")
    work.git("commit", "--quiet", "-m", "Last night")
    ann.room("ann").tasks.complete(id)
    land(work)
    review = work.json("review", "main..night")
    assert (review["open_questions"], [one["task"]["id"] for one in review["tasks"]]) == ([], [id])
