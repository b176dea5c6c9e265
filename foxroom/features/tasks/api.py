"""A room's tasks, as one actor works on them."""

from __future__ import annotations

import builtins
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Annotated

from foxroom.api.client import RoomClient, after_recording, record_drafts
from foxroom.core.arguments import COMMA_SEPARATED, Priority, Words, one_of
from foxroom.core.errors import NotFound, check_limit
from foxroom.core.names import same_name
from foxroom.features.rooms.queries import get_room
from foxroom.features.tasks.model import (
    IN_PROGRESS,
    IN_REVIEW,
    OPEN,
    PENDING,
    STATUSES,
    TASK,
    VALIDATED,
    VERDICTS,
    Task,
)
from foxroom.features.tasks.queries import current, dated, find_task, get_current_task, get_task, list_tasks
from foxroom.git.checkout import MAIN

if TYPE_CHECKING:
    from foxroom.features.landing.operations import Landing
    from foxroom.features.landing.reviews import Diff
    from foxroom.features.rooms.model import Member, Room
    from foxroom.features.tasks.board_report import Column
    from foxroom.features.tasks.report import TaskHistory
    from foxroom.features.tasks.tree_report import TreeNode
    from foxroom.features.tasks.workflow import Fields
    from foxroom.store.index import Facets
    from foxroom.store.session import Session


Statuses = Annotated[Sequence[Annotated[str, one_of(STATUSES)]], COMMA_SEPARATED]


class Tasks(RoomClient):
    """Get it from `Room.tasks`. An action that the task's state or your standing forbids raises `Refused`.

    Every method takes a story as well as a task, and lists hold both.
    """

    OPEN = OPEN
    STATUSES = STATUSES

    def add(
        self,
        title: str,
        *,
        description: str | None = None,
        priority: Priority = None,
        labels: Words = (),
        parent: str | None = None,
        depends_on: Words = (),
        criteria: Sequence[str] = (),
        milestone: str | None = None,
    ) -> Task:
        """Add a task. With no `milestone`, it is a chore of the newest open epic, if there is one."""
        from foxroom.features.task_files.writing import update_files
        from foxroom.features.tasks.details import Details, fields_of_new
        from foxroom.features.tasks.operations import add

        def run(session: Session, room: Room, member: Member) -> Task:
            details = Details(title, description, priority, parent, milestone, labels, depends_on, criteria)
            return add(session, room, member, TASK, fields_of_new(session, room, member, details))

        update_files(self._store, [task := self._write(run)], create=True)
        return task

    def list(
        self,
        *,
        statuses: Statuses = OPEN,
        ready: bool = False,
        limit: int | None = None,
        after: str | None = None,
        labels: Words = (),
        priority: Priority = None,
        holder: str | None = None,
        parent: str | None = None,
        milestone: str | None = None,
        epic: str | None = None,
        text: str | None = None,
        at: str | None = None,
    ) -> builtins.list[Task]:
        """List tasks and stories, oldest first, or from `after` one.

        `ready` ones are pending, wait for no other and come by priority.

        A `holder` owns them or is assigned them. Each word of `text` is in their title. `at` names a commit.
        """
        check_limit(limit)
        wanted = (labels or (), priority, holder, parent, milestone, epic, text)

        def find(session: Session, room: Room) -> builtins.list[Task]:
            having: Facets = ()
            if any(one not in (None, ()) for one in wanted):
                from foxroom.features.tasks.selection import Selection, facets_of

                having = facets_of(session, room, Selection(*wanted))
            start = None if after is None else get_task(session, room, after)
            if ready and PENDING in statuses:
                from foxroom.features.tasks.ready import ready_tasks

                return current(session, room, lambda: ready_tasks(session, room, having, limit, start))
            most = 0 if ready else limit
            return current(session, room, lambda: list_tasks(session, room, statuses, most, having, start))

        return self._show(find, at)

    def next(
        self,
        *,
        claim: bool = False,
        labels: Words = (),
        milestone: str | None = None,
        epic: str | None = None,
        sync: bool | None = None,
    ) -> Task:
        """Return the best ready task or accepted story for you. With `claim`, no two who ask get the same one."""
        from foxroom.features.members.admission import member_for
        from foxroom.features.shifts.queries import epic_set_for
        from foxroom.features.tasks.ready import next_work
        from foxroom.features.tasks.selection import Selection

        def best(session: Session, room: Room, member: Member | None) -> Task:
            within = epic_set_for(session, room.id, member) if epic is None and milestone is None else epic
            wanted = Selection(labels, milestone=milestone, epic=within)
            with session.stand_ins.showing_drafts(session.checkout.name), session.only_looking():
                return next_work(session, room, member.id if member else "", wanted)

        if claim:
            return self._claim(lambda session, room, member: best(session, room, member).id, None, sync)
        actor = self._actor_if_any()
        return self._read(
            lambda session, room: best(session, room, member_for(session, room, actor) if actor else None)
        )

    def show(self, id: str) -> TaskHistory:
        """Return a task, with its history and commits."""
        from foxroom.features.tasks.commits import commits_naming, old_ids_of
        from foxroom.features.tasks.report import task_history
        from foxroom.git.log import CommitLine

        def find(session: Session, room: Room) -> tuple[TaskHistory, set[str]]:
            shown = task_history(session, room, id)
            return shown, old_ids_of(session, shown.task)

        shown, old_ids = self._show(find)
        commits = commits_naming(self._store.checkout, shown.task, old_ids)
        return shown._replace(commits=[CommitLine(commit.id, commit.subject) for commit in commits])

    def lookup(self, ids: Words) -> builtins.list[Task]:
        """Return the tasks and stories that have these whole ids. An unknown id is passed over."""

        def find(session: Session, room: Room) -> builtins.list[Task]:
            found = (find_task(session, room.id, id) for id in ids)
            return [dated(room, task) for task in found if task]

        return self._show(find)

    def tree(self, id: str | None = None, *, everything: bool = False) -> builtins.list[TreeNode]:
        """Return the tree of tasks: under each come its subtasks, and then what it depends on.

        With no id: the open tasks, or all.
        """
        from foxroom.features.tasks.tree_report import tree

        def find(session: Session, room: Room) -> builtins.list[TreeNode]:
            return tree(
                session, room, None if id is None else get_current_task(session, room, id), everything=everything
            )

        return self._show(find)

    def board(
        self,
        *,
        limit: int | None = 20,
        labels: Words = (),
        milestone: str | None = None,
        epic: str | None = None,
        holder: str | None = None,
        text: str | None = None,
        ready: bool = False,
    ) -> builtins.list[Column]:
        """Return tasks and stories by state, with at most `limit` in each column. The filters are those of `list`."""
        from foxroom.features.tasks.board_report import board
        from foxroom.features.tasks.selection import Selection, facets_of

        def find(session: Session, room: Room) -> builtins.list[Column]:
            wanted = Selection(labels, holder=holder, milestone=milestone, epic=epic, text=text)
            having = facets_of(session, room, wanted)
            current(session, room, builtins.list)
            return board(session, room, having, limit, only_ready=ready)

        check_limit(limit)
        return self._show(find)

    def actions(self, id: str) -> builtins.list[str]:
        """Name the actions that you could take on a task now."""
        from foxroom.features.landing.reviews import may_review
        from foxroom.features.tasks.operations import allowed_actions

        def find(session: Session, room: Room, member: Member) -> builtins.list[str]:
            task = get_current_task(session, room, id)
            verdict = ["review"] if task.unmerged and may_review(member, task) else []
            return [*allowed_actions(session, room, member, task), *verdict]

        return self._possible(find)

    def assign(
        self, id: str, to: str, *, notes: str | None = None, provision_pane: bool = False, pane_agent: str | None = None
    ) -> Task:
        """Assign a task.

        With `provision_pane`, an assignee who has no agent here gets one in a pane, and joins if need be.
        """
        if provision_pane or pane_agent:
            from foxroom.core.secrets import refuse_secrets
            from foxroom.core.text import checked_text
            from foxroom.features.agents.spawning import provide
            from foxroom.features.tasks.operations import require_allowed

            def check(session: Session, room: Room, member: Member) -> None:  # so that no agent starts in vain
                checked_text(notes or "", "notes", room.max_message_chars, may_be_empty=True)
                if notes and not session.allows_secrets:
                    refuse_secrets(notes, "notes")
                require_allowed(session, room, member, "assign", get_current_task(session, room, id))

            self._write(check)
            provide(self._store, self._room, to, pane_agent, self._actor())
        return self._act("assign", id, to=to, notes=notes)

    def claim(self, id: str, *, notes: str | None = None, sync: bool | None = None) -> Task:
        """Claim a task. With `sync`, the claim counts only once the remote has it, and so cannot be lost later.

        By default, that is up to the room and then to the repository's config. The answer has a `briefing`.
        Its owner claims it again to go back to its branch, as when it has been sent back.
        """
        if self._can_go_back_to(id):
            return self._begin(self._act("touch", id, notes=notes), is_resumed=True)

        return self._claim(lambda *_: id, notes, sync)

    def touch(self, id: str, *, notes: str | None = None) -> Task:
        """Show that you are still on your task."""
        return self._act("touch", id, notes=notes)

    def block(self, id: str, reason: str, *, notes: str | None = None) -> Task:
        """Say that your task cannot go on."""
        return self._act("block", id, reason=reason, notes=notes)

    def unblock(self, id: str, *, notes: str | None = None) -> Task:
        """Go on with your blocked task."""
        return self._act("unblock", id, notes=notes)

    def complete(self, id: str, *, notes: str | None = None, no_code: bool = False) -> Task:
        """Finish your task, and record the commit of its branch. With `no_code`, it has nothing to land."""
        code = self._code_of(id, "complete", must_be_committed=not no_code)
        task = self._act("complete", id, {} if no_code else code, notes=notes)
        if no_code and code.get("commit"):
            self._store.warn(f"Its commits on {code.get('branch') or 'no branch'} will not land.")
        elif not (no_code or task.completion) and self._store.checkout.name != MAIN:
            self._store.warn("It has no commits of its own, so there is nothing to land.")
        return task

    def review(self, id: str, verdict: Annotated[str, one_of(VERDICTS)], *, notes: str | None = None) -> Task:
        """Approve the commit of someone else's finished work, or block it, which sends the work back."""
        from foxroom.features.landing.reviews import review
        from foxroom.features.worktrees.switching import go_back_to

        task = self._write(
            lambda session, room, by: review(session, room, by, get_current_task(session, room, id), verdict, notes)
        )
        if task.status == IN_PROGRESS and not task.provisional:
            go_back_to(self._store, task)
        return task

    def diff(self, id: str) -> Diff:
        """Return the change that would land for a task, or that has landed."""
        from foxroom.features.landing.reviews import diff_between, ends_of_its_diff

        def find(session: Session, room: Room) -> tuple[str, str, str]:
            task = get_task(session, room, id)
            return task.id, *ends_of_its_diff(session, room, task)

        return diff_between(self._store.checkout, *self._read(find))

    def land(
        self, ids: Words = (), *, push: bool = False, on_progress: Callable[[str], None] | None = None
    ) -> builtins.list[Landing]:
        """Merge finished work into the base if the clone's check passes: these tasks, or all that waits.

        What conflicts or fails goes back to its owner. With `push`, the remote's base moves too.
        """
        from foxroom.features.landing.operations import land, wishes_of

        wishes, settled = self._write(lambda session, room, by: wishes_of(session, room, by, ids, push))
        if ids and not wishes.only:
            return settled
        return settled + land(self._store, self._room, wishes, on_progress or (lambda _: None))

    def mark_landed(self, id: str) -> Task:
        """Say, as a person, that a task's code has landed in a way that git cannot show."""
        from foxroom.features.landing.reviews import mark_landed

        return self._write(lambda session, room, by: mark_landed(session, room, by, get_task(session, room, id)))

    def abandon(self, id: str, *, reason: str | None = None, notes: str | None = None) -> Task:
        """Give back a task that you own or were assigned."""
        return self._act("abandon", id, reason=reason, notes=notes)

    def reassign(self, id: str, to: str, *, reason: str | None = None, notes: str | None = None) -> Task:
        """Move a task to another member, as the coordinator."""
        return self._act("reassign", id, to=to, reason=reason, notes=notes)

    def reclaim(self, id: str, reason: str, *, notes: str | None = None) -> Task:
        """Take a task back, as the coordinator, so that anyone may claim it."""
        return self._act("reclaim", id, reason=reason, notes=notes)

    def cancel(self, id: str, *, reason: str | None = None, notes: str | None = None) -> Task:
        """Drop an open task, as the coordinator or its author."""
        return self._act("cancel", id, reason=reason, notes=notes)

    def reopen(self, id: str, *, reason: str | None = None, notes: str | None = None) -> Task:
        """Make a finished task pending again, as the coordinator or a person."""
        return self._act("reopen", id, reason=reason, notes=notes)

    def edit(
        self,
        id: str,
        *,
        title: str | None = None,
        description: str | None = None,
        priority: Priority = None,
        parent: str | None = None,
        milestone: str | None = None,
        labels: Words = (),
        depends_on: Words = (),
        criteria: Sequence[str] = (),
        remove_labels: Words = (),
        remove_depends_on: Words = (),
        remove_criteria: Sequence[str] = (),
    ) -> Task:
        """Change a task. The lists are added to. A `parent` or `milestone` of "none" removes it."""
        from foxroom.features.task_files.writing import update_files
        from foxroom.features.tasks.details import Details, fields_of_edit
        from foxroom.features.tasks.operations import edit

        lists = (labels, depends_on, criteria, remove_labels, remove_depends_on, remove_criteria)

        def run(session: Session, room: Room, member: Member) -> Task:
            task = get_current_task(session, room, id)
            details = Details(title, description, priority, parent, milestone, *lists)
            return edit(session, room, member, task, fields_of_edit(session, room, task, details))

        update_files(self._store, [task := self._write(run)])
        return task

    def comment(self, id: str, text: str) -> Task:
        """Add a comment to a task's history."""
        return self._act("comment", id, notes=text)

    def _code_of(self, id: str, action: str | None, *, must_be_committed: bool = True) -> Fields:
        """Find the commit of work that is being finished. An `action` that would be refused is refused first."""
        from foxroom.features.landing.finishing import Claim, claim_of, code_of
        from foxroom.features.tasks.operations import require_allowed

        def find(session: Session, room: Room, member: Member) -> Claim:
            task = get_current_task(session, room, id)
            if action:
                require_allowed(session, room, member, action, task)
            return claim_of(session, room, task, member.id)

        claim = self._write(find)
        if claim.task.status not in (IN_PROGRESS, IN_REVIEW, VALIDATED):
            return {}
        return code_of(self._store.checkout, claim, must_be_committed=must_be_committed)

    def _act(self, action: str, id: str, code: Fields | None = None, /, **given: str | None) -> Task:
        from foxroom.features.task_files.writing import update_files
        from foxroom.features.tasks.operations import act

        task = self._write(
            lambda session, room, member: act(
                session, room, member, action, get_current_task(session, room, id), given, code=code
            )
        )
        if action != "comment":  # a bystander's comment must not make their branch conflict
            update_files(self._store, [task])
        return task

    def _claim(self, choose: Callable[[Session, Room, Member], str], notes: str | None, sync: bool | None) -> Task:
        from foxroom.features.task_files.writing import update_files
        from foxroom.features.tasks.confirmed_claims import claim_with_remote, needs_remote
        from foxroom.features.tasks.operations import act
        from foxroom.git.head import branch_of

        given = {"notes": notes, "branch": branch_of(self._store.checkout)}
        confirmed = self._store.run(lambda session: needs_remote(session, self._room)) if sync is None else sync

        def claim(session: Session, room: Room, member: Member) -> Task:
            task = get_current_task(session, room, choose(session, room, member))
            return act(session, room, member, "claim", task, given, confirmed=confirmed)

        def prepare(session: Session) -> None:  # a confirmed claim does not pass through `_write`
            session.recorder = record_drafts
            self._prepare_to_write(session)

        if confirmed:
            id, recorded = claim_with_remote(self._store, self._room, self._actor(), prepare, claim)
            after_recording(self._store, recorded)
            task = self._unconditionally()._write(
                lambda session, room, _: get_current_task(session, room, id), even_if_closed=True
            )
        else:
            task = self._write(claim)
        task = self._begin(task, is_resumed=False)
        update_files(self._store, [task])
        return task

    def _can_go_back_to(self, id: str) -> bool:
        from foxroom.features.worktrees.switching import worktree_of
        from foxroom.git.settings import loop_lands

        actor = self._actor().id
        try:
            task = self._store.run(lambda session: get_task(session, get_room(session, self._room), id))
        except NotFound:  # a confirmed claim may yet fetch it
            return False
        if task.status != IN_PROGRESS or not same_name(task.owner, actor):
            return False
        checkout = self._store.checkout
        return bool(task.returns) or (worktree_of(self._store, actor) == checkout and loop_lands(checkout))

    def _begin(self, task: Task, *, is_resumed: bool) -> Task:
        """Bring the checkout up to date for work that is now ours, and record the branch that this puts it on."""
        from foxroom.features.claims.briefing import begin
        from foxroom.git.head import branch_of

        before = branch_of(self._store.checkout)
        briefing = begin(self._store, task, is_resumed=is_resumed)
        if (branch := branch_of(self._store.checkout)) not in (before, task.branch):
            task = self._unconditionally()._act("touch", task.id, branch=branch)
        return task._replace(briefing=briefing or None)
