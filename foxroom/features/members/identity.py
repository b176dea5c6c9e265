"""Who is acting."""

import os
from typing import TYPE_CHECKING, Any, NamedTuple

from foxroom.core.errors import BadInput
from foxroom.core.names import as_member_name, same_name
from foxroom.store.local import LocalState
from foxroom.store.session import Session
from foxroom.store.store import Store

if TYPE_CHECKING:  # a command that is given a name needs neither
    from foxroom.agent_clis import AgentSession
    from foxroom.terminals.here import CurrentPane

VISITED = "visited"  # local state: the path of each room of another repository that was written to from here
BY_SESSION, BY_WORKTREE = "this agent's session", "the only agent of this worktree"
BY_PANE_ID = "the pane's id"
CLONE = "clone"  # local state: the `tag` that ends the default names of its agents
SEATS = "seats"  # local state: where, and in which session, each agent joined


class Actor(NamedTuple):
    id: str
    source: str  # where the name came from
    person: bool = False
    name: str | None = None
    project: str | None = None  # the name of the repository that they work in, if it is another


def identify(store: Store, given: str | None, room: str | None, home: Store | None = None) -> Actor:
    if actor := try_to_identify(store, given, room, home):
        return actor
    from foxroom.agent_clis import parent_agent

    why = "This runs under an agent that has no name here" if parent_agent() else "Git has no user.email or user.name"
    raise BadInput("no_name", f"{why}, so it is not clear who is acting.", "Add --as NAME, or set FOXROOM_ACTOR.")


def try_to_identify(store: Store, given: str | None, room: str | None, home: Store | None = None) -> Actor | None:
    """Work out who is acting.

    `home` is the repository that the actor works in, if it is another. A visitor is who they are there.
    """
    actor = _identify(home or store, given, room, store.local if home else None)
    if actor and actor.person:
        from foxroom.features.members.persons import refuse_an_agent_as

        refuse_an_agent_as((home or store).local, actor.id)
    return actor._replace(project=project_name(home)) if actor and home else actor


def in_this_clone(local: LocalState, name: str) -> str:
    """Return a name such as `claude` as this clone gives it to its own agent by default."""
    return f"{name}-{local.get(CLONE).get('tag')}"


def project_name(store: Store) -> str:
    parent, name = os.path.split(store.checkout.common_dir)
    return as_member_name(os.path.basename(parent) if name.startswith(".") else name) or "another"


def _identify(store: Store, given: str | None, room: str | None, visited: LocalState | None = None) -> Actor | None:
    if given is not None:
        return named(store, given, "--as")
    from foxroom.agent_clis import parent_agent

    return identify_under(store, parent_agent(), room, visited)


def identify_under(
    store: Store, agent: "AgentSession | None", room: str | None, visited: LocalState | None = None
) -> Actor | None:
    """Work out who is acting from the environment. `agent` is the CLI that runs this process."""
    if from_environment := os.environ.get("FOXROOM_ACTOR"):
        return named(store, from_environment, "FOXROOM_ACTOR")
    if agent and agent.shares_environment and (seated := seated_as(store, room, agent, by_session_only=True)):
        return seated
    from foxroom.terminals.here import current_pane, label_and_canonical_id

    canonical_id = None
    if pane := current_pane():
        if bound := (visited and _bound_to(visited, pane, room, agent)) or _bound_to(store.local, pane, room, agent):
            return bound
        label, canonical_id = label_and_canonical_id(pane)
        if label and as_member_name(label):
            return Actor(as_member_name(label), "the pane's label")
    if agent is None:
        return git_user_of(store)
    # An agent never speaks as its user.
    return seated_as(store, room, agent) or (Actor(as_member_name(canonical_id), BY_PANE_ID) if canonical_id else None)


def named(store: Store, name: str, source: str) -> Actor:
    user = git_user_of(store) if "@" in name else None
    return user._replace(source=source) if user and same_name(user.id, name) else Actor(name, source)


def take_seat(local: LocalState, checkout: str, room: str, member: str, session: str | None = None) -> None:
    """Remember where an agent joined, so that its later commands need no --as."""
    from foxroom.agent_clis import parent_agent

    agent = None if session else parent_agent()
    seat_agent(local, checkout, room, member, agent.cli if agent else None, session or (agent.id if agent else None))


def seat_agent(local: LocalState, checkout: str, room: str, member: str, cli: str | None, session: str | None) -> None:
    seat = {"room": room, "member": member, "checkout": checkout, "cli": cli, "session": session}
    if (taken := local.get(SEATS)).get(key := f"{room} {member.casefold()}") != seat:
        local.put(SEATS, value={**taken, key: seat})


def seats(local: LocalState) -> list[dict[str, Any]]:
    return list(local.get(SEATS).values())


def give_up_seat(local: LocalState, room: str, member: str) -> None:
    taken = local.get(SEATS)
    if taken.pop(f"{room} {member.casefold()}", None):
        local.put(SEATS, value=taken)


def _bound_to(local: LocalState, pane: "CurrentPane", room: str | None, agent: "AgentSession | None") -> Actor | None:
    from foxroom.features.panes.bindings import all_bindings

    here = [
        binding
        for binding in all_bindings(local)
        if (binding.socket, binding.server.partition("@")[0], binding.pane_id) == (pane.socket, pane.server, pane.id)
        and not (agent and binding.person)
    ]
    binding = next((binding for binding in here if binding.room == room), here[-1] if here else None)
    return Actor(binding.member, "the pane's binding", binding.person) if binding else None


def seated_as(store: Store, room: str | None, agent: "AgentSession", *, by_session_only: bool = False) -> Actor | None:
    its_kind = [seat for seat in seats(store.local) if seat["cli"] in (agent.cli, None)]
    for source, matching in (
        (BY_SESSION, [seat for seat in its_kind if agent.id and seat["session"] == agent.id]),
        (BY_WORKTREE, [seat for seat in its_kind if seat["checkout"] == store.checkout.name and not by_session_only]),
    ):
        names = {seat["member"] for seat in [seat for seat in matching if seat["room"] == room] or matching}
        if len(names) == 1:
            return Actor(names.pop(), source)
    return None


def git_user_of(store: Store | Session) -> Actor | None:
    """Return the git user.

    It is remembered until git's config changes: asking git would add a fifth to every command.
    """
    from foxroom.git.user import fingerprint, git_user

    key = ("git user", store.checkout.name)
    saved = store.local.get(*key)
    if saved.get("fingerprint") != fingerprint(store.checkout, saved.get("config_files", [])):
        user = git_user(store.checkout)
        saved = {**vars(user), "fingerprint": fingerprint(store.checkout, user.config_files)}
        store.local.cache(*key, value=saved)
    id = as_member_name(saved["email"] or saved["name"] or "")
    return Actor(id, "the git user", True, saved["name"]) if id else None
