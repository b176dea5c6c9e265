"""Rooms of another repository on this machine."""

import shutil

import pytest
from conversing import inbox
from refusals import refused

import foxroom


@pytest.fixture
def site(sandbox, work):
    """A repository beside `work`, where cy is in the room web."""
    site = sandbox.repository("site")
    site.project().init()
    site.project().room("web").join("cy")
    return site


def visitor(site, project="work"):
    return foxroom.Project(site.path, actor="cy", visiting=project)


def test_a_message_goes_to_the_other_repository_and_says_where_it_is_from(work, site):
    sent = site.json("send", "dev", "Is it stable?", "--to", "bob", "--project", "../work", "--as", "cy")
    assert "cy (of site) → bob: Is it stable?" in work.fox("inbox", "dev", "--as", "bob").stdout
    work.room("bob").send("Yes", reply_to=sent["id"])
    assert site.json("--project", "work", "next", "dev", "--as", "cy")["body"] == "Yes"
    assert [room.id for room in site.project().rooms()] == ["web"]


def test_a_visitor_is_who_they_are_at_home(work, site):
    site.git("config", "user.email", "grace@example.com")
    site.git("config", "user.name", "Grace")
    assert site.json("send", "dev", "Hello", "--project", work.path)["sender"] == "grace@example.com"


def test_a_room_that_you_are_in_is_found_again_without_naming_the_project(work, site):
    visitor(site).room("dev").join()
    site.room("cy").send("Found it", to="bob")
    assert inbox(work, "bob") == ["Found it"]
    with refused("unknown_room", 2):
        site.room("stranger").send("Me too")


def test_so_is_a_room_that_you_created_there(work, site):
    visitor(site).create_room("shared")
    site.project("cy").room("shared").send("Welcome")
    assert work.project().room("shared").read()[-1].body == "Welcome"


def test_a_room_at_home_comes_before_one_that_was_visited(work, site):
    visitor(site).room("dev").join()
    site.project("cy").create_room("dev").send("At home")
    assert (site.messages(), work.messages()) == (["At home"], [])


def test_hints_lead_back_to_the_visited_room(work, site):
    visitor(site).room("dev").join()
    site.project("cy").create_room("dev")
    visiting = ("--project", "../work", "--as", "cy")
    assert "foxroom next dev --project ../work" in site.fox("next", "dev", "--timeout", "0", *visiting, expect=4).stderr
    work.room("ann").send("Chatter")
    assert site.fox("inbox", "dev", *visiting).stdout.endswith("foxroom read dev --project ../work --as cy\n")


def test_a_project_that_is_missing_or_gone_is_an_error(work, site):
    with refused("unknown_project", 2):
        visitor(site, "wrok")
    visitor(site).room("dev").join()
    shutil.rmtree(work.path)
    with refused("unknown_room", 2):
        site.room("cy").send("Anyone?")


def test_another_worktree_of_the_same_clone_is_no_other_project(work):
    tree = work.worktree("feature")
    assert "project" not in visitor(work, tree.path).room("dev").send("Hello").fields
