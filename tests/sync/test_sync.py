"""`foxroom sync`: rooms travel through a branch of the remote, and the user's git stays as it was."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from refusals import refused
from remotes import (
    SYNC_REF,
    configure,
    git_commands,
    host_hook,
    lines_of,
    offline,
    on_remote,
    pushed,
    pushed_messages,
    script,
    stall_next_push,
    through_daemon,
    tip,
)
from sandboxes import wait_for


def say(checkout, text):
    checkout.room("ann").send(text)
    return checkout.project().sync()


def sync_status(checkout):
    return checkout.room().status().sync


def test_messages_and_tasks_travel_both_ways(sandbox, work, other):
    task = work.room("lead").tasks.add("Audit")
    say(work, "question")
    other.room("bob").send("answer")
    assert other.fox("sync").stdout == "Synced with origin: 2 received, 1 sent.\n"
    assert work.json("sync") == {"id": tip(sandbox), "remote": "origin", "ref": SYNC_REF, "received": 1, "sent": 0}
    assert work.messages() == other.messages() == ["question", "answer"]
    assert other.task(task.id).title == "Audit"


def test_every_room_travels_under_its_own_name(work, other):
    names = ["platinum", "platinum/dev", "v1.2"]
    for name in names:
        work.project("lead").create_room(name).send(f"in {name}")
    work.project().sync()
    other.project().sync()
    assert [other.project().room(name).read()[-1].body for name in names] == [f"in {name}" for name in names]


@pytest.mark.parametrize("options", [(), ("--depth=1",), ("--depth=1", "--no-single-branch"), ("--filter=blob:none",)])
def test_a_new_clone_gets_the_live_room_with_one_sync(sandbox, work, other, options):
    on_remote(sandbox, "config", "uploadpack.allowFilter", "true")
    for text in "abcd":
        say(work, text)
    new = sandbox.clone("new", *options)
    with git_commands(sandbox) as commands:
        new.project().sync()
    assert new.messages() == list("abcd")
    assert sum(command[0] == "fetch" for command in commands) <= 3, "not one for each file"
    assert say(new, "e").sent == 1


def test_a_new_clone_gets_rooms_that_were_never_committed(sandbox):
    first = sandbox.repository()
    first.commit_all()
    sandbox.publish(first)
    new = sandbox.clone()
    with refused("not_initialized", 1):
        new.project().sync()
    first.project().init()
    first.project("ann").create_room("dev")
    say(first, "hello")
    new.project().sync()
    say(new, "back")
    first.commit_all()
    first.git("push", "--quiet")
    new.git("pull", "--quiet")
    first.project().sync()
    assert first.messages() == new.messages() == ["hello", "back"]


def test_what_comes_by_sync_and_by_commit_counts_once(sandbox, work, other):
    say(work, "both ways")
    work.room("ann").send("committed first")
    other.project().sync()
    work.commit_all()
    work.git("push", "--quiet")
    other.git("pull", "--quiet")
    assert other.project().sync().sent == 1
    assert work.project().sync()[-2:] == (0, 0)
    assert work.messages() == other.messages() == pushed_messages(sandbox) == ["both ways", "committed first"]


def test_the_users_git_stays_as_it_was(sandbox, work, other):
    say(other, "first")
    work.git("fetch", "--quiet")
    work.git("config", "push.followTags", "true")
    work.git("config", "fetch.prune", "true")
    work.git("tag", "-am", "private", "private")
    other.commit_all()
    other.git("tag", "theirs")
    other.git("push", "--quiet", "origin", "main", "theirs")
    say(other, "second")
    work.write("app.py", "staged\n")
    work.git("add", "app.py")
    work.room("ann").send("ours")

    def state():
        files = [work.path / ".git" / name for name in ("index", "FETCH_HEAD", "HEAD", "config")]
        refs = work.git("for-each-ref", "refs/heads", "refs/remotes", "refs/tags")
        changes = work.git("--no-optional-locks", "status", "--porcelain", "--untracked-files=all")
        return [(file.read_bytes(), file.stat().st_mtime_ns) for file in files], refs, changes

    before = state()
    assert work.project().sync()[-2:] == (2, 1)
    assert state() == before
    assert work.git("for-each-ref", "--format=%(refname) %(objectname)", "refs/foxroom").split() == [
        "refs/foxroom/sync",
        tip(sandbox),
    ]
    assert on_remote(sandbox, "tag") == "theirs"


def test_a_pull_beside_a_running_sync_never_fails(work, other):
    work.allow_floods()
    pulls = []

    def keep_syncing():
        syncs = 0
        while len(pulls) < 8 and not pulling.done():
            syncs += say(work, "chat").sent > 0
        return syncs

    def keep_pulling():
        while len(pulls) < 8:
            other.commit_all()
            other.git("push", "--quiet")
            pulls.append(work.run("git", "pull", "--rebase", expect=None))

    with ThreadPoolExecutor() as pool:
        pulling = pool.submit(keep_pulling)
        assert keep_syncing()
        pulling.result()
    assert [pull.stderr for pull in pulls if pull.returncode] == []


def test_with_nothing_new_the_remote_is_asked_once_and_sends_nothing(sandbox, work, other):
    say(work, "hello")
    with git_commands(sandbox) as commands:
        assert work.project().sync()[-2:] == (0, 0)
    names = [command[0] for command in commands]
    assert names.count("upload-pack") == 1
    assert {"receive-pack", "pack-objects", "fast-import", "diff-tree"}.isdisjoint(names)


def test_a_lost_race_is_run_again_on_top_and_nothing_is_forced(sandbox, work, other):
    say(work, "first")
    on_remote(sandbox, "config", "receive.denyNonFastForwards", "true")
    other.room("bob").send("quicker")
    work.git("config", "foxroom.prePush", "true")
    script(work.path / ".git/hooks/pre-push", f'rm "$0"; env -u GIT_TRACE foxroom -C {other.path} sync')
    with git_commands(sandbox) as commands:
        assert say(work, "slower")[-2:] == (1, 1)
    pushes = [command for command in commands if command[0] == "push"]
    assert len(pushes) == 2
    assert not [word for push in pushes for word in push if word.strip("'").startswith(("+", "-f", "--force"))]
    assert pushed_messages(sandbox) == ["first", "quicker", "slower"]
    subjects = on_remote(sandbox, "log", "--format=%s", SYNC_REF).splitlines()
    assert [subject.endswith("[skip ci]") for subject in subjects] == [True] * 3
    assert not on_remote(sandbox, "merge-base", "main", SYNC_REF, expect=1)


def test_commits_are_signed_if_the_users_are(sandbox, work, other):
    key = sandbox.root / "key"
    work.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key)
    signers = sandbox.outside.write("signers", f"ada@example.com {key.with_suffix('.pub').read_text()}")
    for setting in (("gpg.format", "ssh"), ("user.signingKey", key), ("gpg.ssh.allowedSignersFile", signers)):
        work.git("config", *setting)
    say(work, "unsigned")
    work.git("config", "commit.gpgsign", "true")
    assert work.git("log", "--format=%G?", say(work, "signed").id).split() == ["G", "N"]


def test_a_machine_with_no_git_user_can_sync(sandbox, work, other):
    work.git("config", "--global", "--remove-section", "user")
    work.git("config", "user.useConfigOnly", "true")
    say(work, "hello")
    assert pushed_messages(sandbox) == ["hello"]


@pytest.mark.parametrize(("setting", "ref"), [("team/chat", "refs/heads/team/chat"), ("refs/rooms/x", "refs/rooms/x")])
def test_the_ref_is_a_setting_and_a_new_one_gets_everything(sandbox, work, other, setting, ref):
    old = say(work, "before").id
    for checkout in (work, other):
        configure(checkout, "sync_ref", setting)
    say(work, "after")
    other.project().sync()
    assert pushed_messages(sandbox, ref) == sorted(other.messages()) == ["after", "before"]
    assert tip(sandbox) == old


@pytest.mark.parametrize("disguise", ["none", "a FOXROOM.md of its own", "the sync branch merged in"])
def test_a_ref_that_holds_code_is_refused(sandbox, work, other, disguise):
    synced = say(work, "hello").id
    if disguise == "the sync branch merged in":
        work.git("merge", "--quiet", "--allow-unrelated-histories", "--no-edit", synced)
    elif disguise != "none":
        work.write("FOXROOM.md", "How we use rooms.\n")
        work.git("rm", "-r", "--quiet", "--cached", ".foxroom")
        work.git("add", "FOXROOM.md")
        work.git("commit", "--quiet", "-m", "Explain")
    work.git("push", "--quiet")
    main = tip(sandbox, "main")
    configure(work, "sync_ref", "main")
    with refused("not_a_sync_branch", 1):
        say(work, "not onto main")
    assert tip(sandbox, "main") == main
    (work.state_folder / "index.sqlite").unlink()
    assert "Set sync_ref" in sync_status(work).error


@pytest.mark.parametrize("damage", ["deleted", "rewound", "rewound and pruned"])
def test_a_damaged_sync_branch_is_filled_again(sandbox, work, other, damage):
    first = say(work, "one").id
    say(work, "two")
    on_remote(sandbox, "update-ref", *(["-d", SYNC_REF] if damage == "deleted" else [SYNC_REF, first]))
    if "pruned" in damage:
        work.git("update-ref", "-d", "refs/foxroom/sync")
        work.git("prune")
    say(other, "three")
    work.project().sync()
    other.project().sync()
    assert pushed_messages(sandbox) == ["one", "three", "two"]
    assert work.messages() == other.messages() == ["one", "two", "three"]


def test_a_damaged_line_on_the_branch_is_reported_and_the_rest_is_read(sandbox, work, other):
    say(work, "good")
    editor = sandbox.clone("editor", "--branch=foxroom-sync")
    editor.write("2026-01-01/x@dev.jsonl", "not JSON\n")
    editor.write("notes.txt", "Somebody was here.\n")
    editor.commit_all()
    editor.git("push", "--quiet")
    assert say(other, "still works")[-2:] == (1, 1)
    assert ["x@dev.jsonl:1" in warning for warning in other.warnings] == [True]


def test_the_pre_push_hook_runs_as_for_any_push_unless_it_is_turned_off(sandbox, work, other):
    told = sandbox.root / "told"
    script(work.path / ".git/hooks/pre-push", f'echo "$1 $2 $(cat)" > {told}; echo tests are red >&2; exit 1')
    with refused("push_rejected", 1) as caught:
        say(work, "one")
    assert "tests are red" in caught.value.message and "foxroom.prePush" in caught.value.hint
    remote, url, _, commit, ref, old = told.read_text().split()
    assert (remote, url, ref, old) == ("origin", sandbox.remote.as_uri(), "refs/heads/foxroom-sync", "0" * 40)
    assert '"one"' in work.git("show", commit) and pushed_messages(sandbox) == []
    work.git("config", "foxroom.prePush", "false")
    assert say(work, "two").sent


@pytest.mark.parametrize("setting", ["remote.pushDefault", "branch.main.pushRemote", "branch.main.remote"])
def test_where_pushes_go_elsewhere_it_asks_which_remote_is_meant(sandbox, work, other, setting):
    sandbox.outside.git("init", "--quiet", "--bare", "private.git")
    work.git("remote", "add", "private", sandbox.root / "private.git")
    work.git("config", setting, "private")
    work.git("switch", "--quiet", "--create", "side")
    with refused("which_remote", 1) as caught:
        say(work, "Not for the public")
    work.git(*caught.value.hint.partition(": git ")[2].split())
    assert (work.project().sync().remote, pushed_messages(sandbox)) == ("private", [])


def test_it_follows_the_remotes_push_url(sandbox, work, other):
    sandbox.outside.git("init", "--quiet", "--bare", "private.git")
    work.git("remote", "set-url", "--push", "origin", sandbox.root / "private.git")
    assert (say(work, "one").sent > 1, say(work, "two").sent, pushed_messages(sandbox)) == (True, 1, [])


def test_the_branch_turns_vercels_deployments_off_in_each_of_its_projects(sandbox, work, other):
    work.write("apps/web/vercel.json", "{}")
    work.commit_all()
    say(work, "one")
    for path in ("vercel.json", "apps/web/vercel.json"):
        assert json.loads(work.git("show", f"refs/foxroom/sync:{path}")) == {"git": {"deploymentEnabled": False}}


def test_a_hosts_rule_is_reported_with_its_fix_and_not_retried(sandbox, work, other):
    tries = sandbox.root / "tries"
    rule = host_hook(sandbox, "pre-receive", f"echo try >> {tries}; echo 'cannot lock ref: ask an admin'; exit 1")
    work.room("ann").send("hello")
    said = work.fox("sync", expect=1).stderr
    assert said.count("ask an admin") == 1
    assert "sync_ref" in said
    assert lines_of(tries) == ["try"]
    assert "ask an admin" in sync_status(work).error
    rule.unlink()
    work.project().sync()
    assert sync_status(work).error is None


def test_a_branch_that_is_in_the_way_of_the_ref_is_no_race(sandbox, work, other):
    on_remote(sandbox, "branch", "foxroom-sync/old", "main")
    with refused("push_rejected", 1) as caught:
        say(work, "hello")
    assert "foxroom-sync/old" in caught.value.message


def test_a_race_that_nobody_wins_is_given_up(sandbox, work, other):
    say(work, "one")
    (sandbox.remote / f"{SYNC_REF}.lock").touch()
    with git_commands(sandbox) as commands, refused("remote_busy", 1) as caught:
        say(work, "two")
    assert "foxroom-sync.lock" in caught.value.message
    assert sum(command[0] == "push" for command in commands) == 5


def test_a_fault_of_the_host_is_not_taken_for_a_rule(sandbox, work, other):
    on_remote(sandbox, "config", "receive.maxInputSize", "1")  # unpacking fails, as on a full disk
    with refused("unreachable", 1):
        say(work, "hello")


def test_the_remote_is_origin_or_the_only_one_or_the_chosen_one(sandbox, work):
    with refused("no_remote", 1):
        work.project().sync()
    sandbox.publish(work)
    work.git("remote", "rename", "origin", "hub")
    assert work.project().sync().remote == "hub"
    work.git("remote", "add", "origin", (sandbox.root / "fork").as_uri())
    work.git("config", "foxroom.remote", "hub")
    assert work.project().sync().remote == "hub"


def test_status_says_what_is_not_pushed_and_when_sync_last_worked(work, other):
    assert sync_status(work) is None
    say(work, "one")
    worked = sync_status(work).last_worked_at
    with offline(work), refused("unreachable", 1):
        say(work, "two")
    assert sync_status(work)[:2] == (1, worked)
    shown = work.fox("status", "dev").stdout
    assert all(part in shown for part in ("Sync: last worked", "1 event not pushed", "Could not reach origin"))
    work.project().sync()
    assert sync_status(work).last_worked_at > worked
    assert (sync_status(work).unpushed, sync_status(work).error) == (0, None)


@pytest.mark.parametrize("lost", ["index", "index, and status comes first", "all of Foxroom's state"])
def test_lost_state_doubles_nothing(sandbox, work, other, lost):
    say(other, "theirs")
    say(work, "ours")
    if lost.startswith("index"):
        (work.state_folder / "index.sqlite").unlink()
    else:
        shutil.rmtree(work.state_folder)
    if "status" in lost:
        assert sync_status(work).unpushed == 0
    assert say(work, "new").sent == 1
    assert sorted(work.messages()) == pushed_messages(sandbox) == ["new", "ours", "theirs"]


def test_twenty_clones_at_once_all_finish(sandbox, work, other):
    clones = [sandbox.clone() for _ in range(20)]
    for number, clone in enumerate(clones):
        clone.room("ann").send(f"from {number:02}")
    with ThreadPoolExecutor(20) as pool:
        assert all(done.sent for done in pool.map(lambda clone: clone.project().sync(), clones))
    assert pushed_messages(sandbox) == [f"from {number:02}" for number in range(20)]
    ids = [event["id"] for event in pushed(sandbox)]
    assert len(ids) == len(set(ids))


@pytest.mark.parametrize("victim", ["daemon", "foxroom"])
@pytest.mark.parametrize("hook", ["pre-receive", "post-receive"], ids=["before the ref moves", "after"])
def test_a_kill_in_the_middle_of_a_push_loses_and_doubles_nothing(sandbox, work, other, hook, victim):
    landed = hook == "post-receive"
    with through_daemon(work) as daemon:
        say(work, "before")
        work.room("ann").send("during")
        reached = stall_next_push(sandbox, hook)
        syncing = work.start("sync")
        wait_for(reached.exists, "the push to reach the host")
        if victim == "foxroom":
            syncing.kill()
        daemon.kill()
        assert syncing.wait() == (-9 if victim == "foxroom" else 0 if landed else 1), syncing.output
        assert ("during" in pushed_messages(sandbox)) == landed
        assert work.project().sync().sent == (0 if landed else 1)
    other.project().sync()
    assert other.messages() == pushed_messages(sandbox) == ["before", "during"]
