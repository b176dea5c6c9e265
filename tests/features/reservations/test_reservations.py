"""Claims on files."""

import pytest
from sandboxes import Checkout
from scenes import HOUR, MINUTE, exchange, foreign, shift_time

from foxroom import BadInput, NotFound, Refused

FAR = "2999-01-01T00:00:00.000Z"


def files(checkout, actor):
    return checkout.room(actor).reservations()


def held(checkout):
    return {glob: one.holder for one in files(checkout, "lead").list() for glob in one.globs}


def overlaps(checkout):
    return [(found.winner.holder, found.loser.holder, found.globs) for found in checkout.room().status().overlaps]


def told(checkout, member):
    return [entry.body for entry in checkout.room(member).inbox().entries if entry.type == "reservation.overlapped"]


def test_an_overlap_is_refused_whole_and_names_the_holder(work):
    work.fox("reserve", "dev", "src/**", "--ttl", "30m", "--reason", "retries", "--as", "ann")
    refusal = work.json("reserve", "dev", "README.md", "src/*.py", "--as", "bob", expect=3)
    assert "src/*.py overlaps src/**, which ann holds" in refusal["message"]
    assert "ann holds src/** for " in work.fox("status", "dev").stdout
    assert held(work) == {"src/**": "ann"}

    assert work.fox("release", "dev", "--as", "ann").stdout == "Released src/**\n"
    work.fox("reserve", "dev", "src/*.py", "--as", "bob")


def test_files_are_held_across_rooms(work):
    files(work, "ann").reserve("app.py")
    with pytest.raises(Refused):
        work.project("bob").create_room("ops").reservations().reserve("*.py")


def test_patterns_start_from_the_current_folder_of_any_worktree(work):
    work.write("web/[id]/page.tsx", "")
    work.commit_all()
    tree = work.worktree("feature")
    inside = Checkout(work.sandbox, tree.path / "web/[id]")
    made = inside.json("reserve", "dev", "*.css", "new.tsx", "../../app.py", tree.path / "docs", "--as", "ann")
    assert made["globs"] == ["web/[[]id]/*.css", "web/[[]id]/new.tsx", "app.py", "docs/"]

    for taken in ("web/[id]/a.css", "web/[id]/new.tsx", "docs/a.md", "web", "."):
        with pytest.raises(Refused):
            files(work, "bob").reserve(taken)
    files(work, "bob").reserve("web/i/new.tsx", "web/[id]/page.tsx")
    inside.fox("release", "dev", "new.tsx", "docs/**", "--as", "ann")
    assert [glob for glob, holder in held(work).items() if holder == "ann"] == ["web/[[]id]/*.css", "app.py"]


def test_the_room_may_be_left_out_but_not_mistyped(work):
    id = work.json("reserve", "app.py", "src/*.py", "--as", "ann")["id"]
    assert work.json("reserve", "dve", "docs", "--as", "ann", expect=2)["error"] == "unknown_room"
    work.fox("release", "app.py", "--as", "ann")
    assert held(work) == {"src/*.py": "ann"}
    work.fox("release", id, "--as", "ann")
    assert held(work) == {}


def test_bad_input_changes_nothing(work):
    for globs in ([], [""], ["../out"], ["/etc/x"], ["a\nb"], ["x" * 501], ["{a,b}" * 7], map(str, range(201))):
        with pytest.raises(BadInput):
            files(work, "newcomer").reserve(*globs)
    with pytest.raises(BadInput, match="--ttl: 'soon'"):
        files(work, "newcomer").reserve("a.py", ttl="soon")
    with pytest.raises(NotFound):
        files(work, "newcomer").release("a.py")
    assert work.git("status", "--porcelain") == ""


def test_it_expires_unless_it_is_renewed(work, monkeypatch):
    files(work, "ann").reserve("a.py", "b.py", ttl="30m", reason="retries")
    files(work, "bob").reserve("c.py")
    shift_time(monkeypatch, 29 * MINUTE)
    assert files(work, "ann").reserve("a.py", ttl="30m").reason == "retries"
    shift_time(monkeypatch, 2 * MINUTE)
    assert held(work) == {"a.py": "ann", "c.py": "bob"}
    shift_time(monkeypatch, 2 * HOUR)
    assert held(work) == {}


def test_only_the_holder_the_coordinator_or_a_person_releases(work):
    files(work, "ann").reserve("a.py", "b.py")
    with pytest.raises(Refused, match="ann holds"):
        files(work, "bob").release("a.py")
    assert files(work, "bob").release() == []
    files(work, "lead").release("a.py")
    files(work, None).release("b.py")
    assert held(work) == {}


@pytest.mark.parametrize("ending", ["complete", "abandon", "cancel", "reclaim", "trailer"])
def test_it_ends_with_its_task_for_good(work, task, ending):
    ann, lead = work.room("ann").tasks, work.room("lead").tasks
    files(work, "ann").reserve("own.py")
    ann.claim(task)
    assert files(work, "ann").reserve("app.py").task == task
    ann.block(task, reason="waiting")
    ann.unblock(task)
    assert "app.py" in held(work)
    {
        "complete": lambda: ann.complete(task),
        "abandon": lambda: ann.abandon(task),
        "cancel": lambda: lead.cancel(task),
        "reclaim": lambda: lead.reclaim(task, reason="quiet"),
        "trailer": lambda: work.commit_all(f"Fix\n\nCloses-Task: {task}"),
    }[ending]()
    assert held(work) == {"own.py": "ann"}
    if work.task(task).status != "pending":
        lead.reopen(task)
    ann.claim(task)
    assert held(work) == {"own.py": "ann"}


def test_a_renewal_keeps_the_task(work, task):
    files(work, "ann").reserve("app.py", task=task)
    assert files(work, "ann").reserve("app.py").task == task


def test_it_ends_with_leaving_for_good(work):
    files(work, "ann").reserve("a.py")
    files(work, "bob").reserve("b.py")
    work.room("ann").leave()
    work.room("lead").kick("bob")
    work.room("ann").join()
    assert held(work) == {}


def test_of_twenty_at_once_one_wins(work):
    racers = [work.start("reserve", "dev", f"src/*{number}*", "--as", f"agent{number}") for number in range(20)]
    codes = [racer.wait() for racer in racers]
    assert sorted(codes) == [0] + [3] * 19
    winner = f"agent{codes.index(0)}"
    assert list(held(work).values()) == [winner]
    assert all(f"{winner} holds" in racer.output for racer in racers)


def test_it_holds_and_is_released_across_clones(work, other):
    files(work, "ann").reserve("app.py")
    exchange(work, other)
    with pytest.raises(Refused):
        files(other, "bob").reserve("app.py")
    files(work, "ann").release()
    exchange(work, other)
    files(other, "bob").reserve("app.py")


def test_an_overlap_across_clones_is_reported_in_both_and_the_loser_is_told_once(work, other):
    files(work, "ann").reserve("src/**")
    files(other, "bob").reserve("src/retry.py", "notes.md")
    exchange(work, other)
    for clone in (work, other):
        assert overlaps(clone) == [("ann", "bob", ["src/retry.py"])]
        assert (len(told(clone, "bob")), told(clone, "ann")) == (1, [])
    assert "bob reserved src/retry.py, but ann was first" in other.fox("status", "dev", "--only", "conflict").stdout

    files(work, "ann").reserve("src/**", "more.py")  # the winner renews, and stays the winner
    with pytest.raises(Refused):
        files(other, "bob").reserve("src/retry.py")
    exchange(work, other)
    for clone in (work, other):
        assert overlaps(clone) == [("ann", "bob", ["src/retry.py"])]
        assert (len(told(clone, "bob")), told(clone, "ann")) == (1, [])

    files(other, "bob").release("src/retry.py")
    exchange(work, other)
    assert [(overlaps(clone), told(clone, "bob")) for clone in (work, other)] == [([], [])] * 2


def test_odd_fields_from_another_program_are_ignored(work):
    odd = [None, 7, -1.5, True, "", "x\x1b[2J", [], [None, 3, ["a"], ""], {"a": {}}]
    names = ["globs", "expires_at", "task", "reason", "reservation", "held_since", "to", "body", "at"]
    events = [
        foreign(f"{kind[0]}{name}{place}", f"reservation.{kind}", globs=[f"{name}/{place}"], expires_at=FAR)
        | {name: value}
        for kind in ("made", "released", "overlapped")
        for name in names
        for place, value in enumerate(odd)
        if name != "at" or isinstance(value, str)
    ]
    work.add_segment("odd", *events, foreign("stray", "reservation.made", globs=["z"], expires_at=FAR, reservation="q"))
    for command in ("status", "catchup", "read", "export"):
        assert "\x1b" not in work.fox(command, "dev").stdout
    files(work, "ann").release()
    assert held(work) == {}


def test_no_number_or_intricacy_of_patterns_hangs_a_command(work):
    kinds = {
        "many": lambda who: [f"d/{who}{number}" for number in range(50_000)],
        "long": lambda _: ["*a" * 200_000],
        "braces": lambda who: [f"b/{who}{number}" + "{a,b}" * 90 for number in range(200)],
        "nested": lambda who: [f"n/{who}{number}" + "{a," * 120 + "}" * 120 for number in range(20)],
        "runs": lambda who: [
            f"r/*{'a' * 240}{number}*" if who == "ann" else f"r/{'a' * 480}{number}x" for number in range(200)
        ],
        "sets": lambda who: ["s/" + "[a-y]" * 90 + f"{who}{number}" for number in range(200)],
    }
    events = [
        foreign(f"{kind}{who}", "reservation.made", sender=who, globs=globs(who), expires_at=FAR)
        for kind, globs in kinds.items()
        for who in ("ann", "bob")
    ]
    crowd = [foreign(f"c{n}", "reservation.made", sender=f"m{n}", globs=["c/**"], expires_at=FAR) for n in range(200)]
    work.add_segment("heavy", *events, *crowd)
    status = work.json("status", "dev")
    assert max(len(one["globs"]) for one in status["reservations"]) == 200
    assert sum(found["globs"] == ["c/**"] for found in status["overlaps"]) == 199
    work.fox("reserve", "dev", "d/ann7", "--as", "lead", expect=3)


def warnings_of_commit(checkout, *arguments, actor="bob"):
    before = checkout.git("rev-parse", "HEAD")
    done = checkout.run("git", "commit", "--quiet", "-m", "Work", *arguments, env={"FOXROOM_ACTOR": actor})
    assert checkout.git("rev-parse", "HEAD") != before
    return [line.removeprefix("foxroom: warning: ").partition(" (see")[0] for line in done.stderr.splitlines()]


@pytest.mark.parametrize("option", ["--reservations", "--pre-commit"])
def test_the_hook_warns_of_what_each_kind_of_commit_holds(work, option):
    work.write("src/mine.py", "")
    work.commit_all()
    work.fox("hooks", "install", option)
    files(work, "ann").reserve("app.py")
    files(work, "bob").reserve("src")
    warning = ["app.py is reserved by ann"]

    work.write("app.py", "1")
    work.git("add", "app.py")
    work.write("src/mine.py", "1")
    assert warnings_of_commit(work, "src/mine.py") == []
    assert warnings_of_commit(work) == warning
    work.write("app.py", "2")
    assert warnings_of_commit(work, "-a") == warning
    work.write("app.py", "3")
    assert warnings_of_commit(Checkout(work.sandbox, work.path / "src"), "../app.py") == warning
    work.write("app.py", "4")
    assert warnings_of_commit(work, "-a", actor="ann") == []

    tree = work.worktree("feature")
    tree.git("mv", "app.py", "main.py")
    assert warnings_of_commit(tree) == warning


def test_the_hook_is_opt_in_and_says_nothing_of_what_a_merge_brings(work):
    files(work, "ann").reserve("app.py", "gen/")
    work.fox("hooks", "install")
    tree = work.worktree("feature")
    tree.write("app.py", "theirs")
    assert warnings_of_commit(tree, "-a") == []

    work.fox("hooks", "install", "--reservations")
    work.git("merge", "--quiet", "--no-ff", "--no-commit", "feature")
    assert warnings_of_commit(work) == []
    for number in range(12):
        work.write(f"gen/{number}", "")
    work.git("add", "gen")
    assert warnings_of_commit(work)[10:] == ["and 2 more reserved files."]
    assert ".foxroom" not in work.git("show", "--name-only")


def test_the_hook_warns_of_another_clones_files_and_never_blocks(work, other):
    files(work, "ann").reserve("app.py")
    exchange(work, other)
    other.fox("hooks", "install", "--reservations")
    other.write("app.py", "1")
    assert warnings_of_commit(other, "-a") == ["app.py is reserved by ann"]

    other.write(".foxroom/config.yaml", "format: 999\nhistory: [")
    warnings_of_commit(other, "-a")
    other.write("app.py", "2")
    other.git("config", "foxroom.python", "/bin/false")
    assert other.run("git", "commit", "-qam", "Gone", env=other.sandbox.path_with("git")).stderr == ""


def test_names_are_compared_as_the_file_system_of_any_holder_does(work, other):
    files(work, "ann").reserve("App.tsx", "caf\u00e9.md")
    files(work, "bob").reserve("app.tsx")
    with pytest.raises(Refused):
        files(work, "bob").reserve("cafe\u0301.md")
    files(work, "bob").release("app.tsx")

    other.git("config", "core.ignoreCase", "true")
    files(other, "lead").reserve("Docs/Plan.md")
    exchange(work, other)
    for checkout, glob in ((other, "APP.tsx"), (work, "docs/*.MD")):
        with pytest.raises(Refused):
            files(checkout, "bob").reserve(glob)
    assert [one.globs for one in files(other, "lead").release("docs/plan.md")] == [["Docs/Plan.md"]]
