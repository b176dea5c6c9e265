"""Two agents in two clones talk and share a task through plain git."""

import sys

from foxroom.demo.stage import Clone, Pane, Stage, check, heading, say

STAND_IN = (sys.executable, "-P", "-m", "foxroom.demo.stand_in")
PUBLISH = "foxroom commit && git push -q"
PULL = "git pull -q --no-edit"


def story(stage: Stage) -> None:
    ann, task = open_a_room(stage)
    bob, pane = join_from_a_second_clone(stage)
    ask_a_question(ann, bob, pane)
    claim_twice(ann, bob, pane, task)
    complete_with_a_commit(ann, bob, task)
    check_and_land(ann, bob)
    show_the_history(ann, bob)


def open_a_room(stage: Stage) -> tuple[Clone, str]:
    heading("1. A room in a repository")
    say("ann and bob are agents, each with a clone. All that they share is a git remote.")
    stage.remote()
    ann = stage.clone("ann")
    (ann.path / "retry.py").write_text("MAX_ATTEMPTS = 500\n")
    ann.quietly("git add retry.py && git commit -qm 'Add retries' && git push -qu origin main")
    ann.show("foxroom init")
    ann.show("foxroom create dev --as ann")
    task = ann.show('foxroom task add dev --title "Cap the retries" --as ann').split()[0]
    ann.show(PUBLISH)
    return ann, task


def join_from_a_second_clone(stage: Stage) -> tuple[Clone, Pane]:
    heading("2. A second clone, with an agent in a tmux pane")
    say("bob's pane runs a small script in place of an agent CLI. The loop will type his messages into it.")
    bob = stage.clone("bob")
    pane = bob.open_pane(*STAND_IN)
    pane.show_once_it_says("ready")
    bob.show(f"foxroom join dev bob --pane-id {pane.id} --type-into")
    bob.start("foxroom loop", ready="watching")
    bob.show(PUBLISH)
    return bob, pane


def ask_a_question(ann: Clone, bob: Clone, pane: Pane) -> None:
    heading("3. A question, relayed and answered")
    ann.show(PULL)
    question = ann.show('foxroom send dev "What is MAX_ATTEMPTS now?" --to bob --reply-expected --as ann').split()[1]
    ann.show(PUBLISH)
    check("bob owes a reply", [debt["member"] for debt in ann.ask("foxroom status dev")["owed"]] == ["bob"])
    say("The pull wakes bob's loop. The script reads the question, looks in retry.py and replies.")
    bob.show(PULL)
    pane.show_once_it_says("stand-in: Sent")
    bob.show(PUBLISH)
    ann.show(PULL)
    thread = ann.show(f"foxroom read dev --thread {question} --as ann")
    check("ann has the answer", "MAX_ATTEMPTS is 500" in thread)
    check("nothing is owed any more", not ann.ask("foxroom status dev")["owed"])


def claim_twice(ann: Clone, bob: Clone, pane: Pane, task: str) -> None:
    heading("4. Both claim the task while offline")
    ann.show(f"foxroom task claim dev {task} --as ann")
    bob.show(f"foxroom task claim dev {task} --as bob")
    check("each clone has its own owner", owners(task, ann, bob) == ["ann", "bob"])
    say("A pull settles it. The earlier claim wins everywhere, and the loser is told.")
    ann.show(PUBLISH)
    bob.show(f"foxroom commit && {PULL}")
    pane.show_once_it_says("stand-in: Acknowledged")
    check("bob was told", "You lost a race" in pane.text())
    task_file = bob.show(f"cat .foxroom/rooms/dev/tasks/{task}.yaml")
    check("the task's file merged with no conflict", "owner: ann" in task_file and "<<<<<<<" not in task_file)
    bob.show(PUBLISH)
    ann.show(PULL)
    check("both clones say that ann owns it", owners(task, ann, bob) == ["ann", "ann"])


def complete_with_a_commit(ann: Clone, bob: Clone, task: str) -> None:
    heading("5. A commit completes the task")
    ann.show("foxroom hooks install")
    ann.show("echo 'MAX_ATTEMPTS = 5' > retry.py")
    ann.show(f'FOXROOM_ACTOR=ann git commit -qam "Give up after five attempts" -m "Closes-Task: {task}"')
    commit = ann.quietly("git rev-parse HEAD")
    ann.show(PUBLISH)
    bob.show(PULL)
    bob.show("foxroom task list dev --all")
    seen = bob.ask(f"foxroom task show dev {task}")
    check("bob sees it completed by that commit", (seen["status"], seen["commit"]) == ("completed", commit))


def check_and_land(ann: Clone, bob: Clone) -> None:
    heading("6. Finished work is checked, goes back, and lands")
    say("ann works in a worktree. Its branch reaches main only if the project's check passes on the merge.")
    ann.show("""git config foxroom.check '! git grep TODO -- "*.py"'""")
    task = ann.show('foxroom task add dev "Wait between attempts" --as ann').split()[0]
    ann.show("git worktree add -q ../delay")
    tree = ann.beside("delay")
    tree.show(f"foxroom task claim dev {task} --as ann")
    for value, outcome in (("None  # TODO", "failed"), ("2", "landed")):
        tree.show(f"echo 'DELAY = {value}' > delay.py && git add delay.py && git commit -qm 'Add a delay'")
        tree.show(f"foxroom task complete dev {task} --as ann")
        check(f"the work has {outcome}", f"{task} {outcome}" in ann.show("foxroom land --as ann || echo Exit code $?"))
    check("main has only the code that passed", (ann.path / "delay.py").read_text() == "DELAY = 2\n")
    ann.show(PUBLISH)
    bob.show(PULL)
    check("bob sees that its check passed", bob.ask(f"foxroom task show dev {task}")["checked"])


def show_the_history(ann: Clone, bob: Clone) -> None:
    heading("7. The history")
    bob.show("foxroom read dev --as bob")
    bob.show("git log --graph --format='%h %an: %s'")
    check("both clones have the same timeline", ann.ask("foxroom read dev") == bob.ask("foxroom read dev"))
    check("git holds all of it", not any(clone.quietly("git status --porcelain") for clone in (ann, bob)))


def owners(task: str, *clones: Clone) -> list[str]:
    return [clone.ask(f"foxroom task show dev {task}")["owner"] for clone in clones]
