"""`foxroom doctor`: what is wrong with this clone, and the command that fixes it. It repairs nothing itself."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from shlex import quote

from foxroom.core.errors import FoxroomError
from foxroom.features.doctor.findings import Finding
from foxroom.features.doctor.install_checks import check_set_up, check_wiring
from foxroom.features.loop.report import loop_status
from foxroom.features.members.agent_records import was_stopped
from foxroom.features.panes.bindings import all_bindings
from foxroom.features.panes.probing import DEAD, OK, look_at
from foxroom.features.status.catchup_report import catchup
from foxroom.git.checkout import Checkout
from foxroom.git.program import ask
from foxroom.store import layout
from foxroom.store.journal import Arrival
from foxroom.store.layout import DRIVER_REGISTERED
from foxroom.store.session import Session
from foxroom.store.store import Store
from foxroom.sync.history import homeless_events, with_history
from foxroom.terminals.processes import find_process

_LEAST_SPACE = 1 << 20  # bytes


def examine(store: Store) -> list[Finding]:
    if not store.is_initialized():
        return [Finding(store.checkout.root, "setup", "Foxroom is not set up here", "foxroom init")]
    found, had_driver = list(_check_folders(store)), False
    if (pid := loop_status(store).pid) and (loop := find_process(pid)) and loop.is_stopped:  # it may hold the lock
        return [*found, Finding(str(pid), "loop", f"the loop (process {pid}) is suspended", f"kill -CONT {pid}")]
    try:
        had_driver = store.run(lambda session: bool(session.ledger.index.recall(DRIVER_REGISTERED)))
        found += with_history(store, lambda session: list(_check_store(session, store.folder)), thorough=True)
        found += _check_delivery(store)
        found += check_set_up(store)
    except FoxroomError as error:
        if not found or error.code not in ("storage_failed", "not_stored"):
            found.append(_cannot_open(store, error))
    if error_of_sync := store.local.get(layout.SYNC_STATE).get("error"):
        found.append(Finding(store.checkout.root, "sync", f"the last sync failed: {error_of_sync}", "foxroom sync"))
    return [*found, *check_wiring(store.checkout, had_driver)]


def _check_folders(store: Store) -> Iterator[Finding]:
    state = store.folder if os.path.isdir(store.folder) else store.checkout.common_dir
    in_state = [f"{store.folder}/{name}" for name in (layout.JOURNAL, layout.INDEX, layout.LOCK, layout.LOCAL)]
    rooms = os.path.join(store.checkout.root, layout.FOLDER)
    for top, inside in ((state, in_state), (rooms, [folder for folder, _, _ in os.walk(rooms)])):
        if shut := [path for path in (top, *inside) if os.path.exists(path) and not os.access(path, os.R_OK | os.W_OK)]:
            cause = f"{shut[0]} is not writable (in an agent's sandbox, that is to be expected)"
            yield Finding(top, "permissions", cause, f"chmod -R u+rwX {quote(top)}")
    if shutil.disk_usage(state).free < _LEAST_SPACE:
        yield Finding(state, "space", "the disk is full, so free some space on it", f"df -h {quote(state)}")


def _cannot_open(store: Store, error: FoxroomError) -> Finding:
    if error.code == "bad_config":
        holder = next((one for one in store.checkouts() if f"{one.root}/{layout.CONFIG}:" in error.message), None)
        place = holder or store.checkout
        return Finding(f"{place.root}/{layout.CONFIG}", "config", str(error), _mending(place, layout.CONFIG))
    if error.code == "newer_format":
        return Finding(layout.CONFIG, "config", error.message, "pip install --upgrade PATH_OF_A_NEWER_FOXROOM")
    for path in (f"{store.folder}/{name}" for name in (layout.JOURNAL, layout.INDEX, layout.LOCK)):
        if os.path.lexists(path) and not os.path.isfile(path):
            return Finding(path, "store", f"{path} is not a file", f"mv {quote(path)} {quote(path + '.aside')}")
    return Finding(store.folder, "store", str(error), f"ls -ld {quote(store.folder)} {quote(store.folder)}/*")


def _check_store(session: Session, folder: str) -> Iterator[Finding]:
    checkout, index = session.checkout, session.ledger.index
    rebuild = f"rm {quote(f'{folder}/{layout.INDEX}')}"
    if index.value("PRAGMA quick_check(1)") != "ok":
        yield Finding(f"{folder}/{layout.INDEX}", "index", "the index is damaged; it can be built again", rebuild)
    elif count := _count_unjournaled(session):
        cause = f"the journal is damaged, and events of it cannot be read: {count}"
        keeping = "foxroom commit --all && " if session.writes_files else ""
        yield Finding(f"{folder}/{layout.JOURNAL}", "journal", cause, keeping + rebuild)
    for path, what in session.damage():
        fix = "foxroom reconcile" if what.endswith((layout.MARKERS, layout.ALTERED)) else _mending(checkout, path)
        yield Finding(path, "damaged", f"{path}:{what}", fix)
    if held := session.held():
        cause = f"no trusted branch holds {held[0]}, so it is kept out of the room; `foxroom review` shows it"
        yield Finding(held[0], "held", cause, "foxroom trust")
    if session.writes_files and (count := _count_unplaced(session)):
        cause = f"events that no segment, commit or remote holds, but only this clone's journal: {count}"
        yield Finding(checkout.root, "unplaced", cause, "foxroom commit --all")


def _count_unjournaled(session: Session) -> int:
    """Count the indexed events that the journal lacks.

    A torn line does not count: it was never acknowledged, so the index does not have it either.
    """
    journal = session.ledger.journal
    positions = set(session.ledger.index.column("SELECT seq FROM events WHERE seq < ?", journal.size))
    with suppress(FileNotFoundError):
        positions.difference_update(record.event.seq for record in journal.records(0) if isinstance(record, Arrival))
    return len(positions)


def _count_unplaced(session: Session) -> int:
    """Count the events that no file holds.

    What was derived from a hand edit or a commit can be read again, and what was removed is meant to be gone.
    """
    placements = session.ledger.placements
    seqs = set(placements.uncommitted()).intersection(session.outgoing.unsynced()) - homeless_events(session).removed
    for checkout in (session.checkout, *session.checkout.siblings()):
        seqs -= placements.present(checkout.name, seqs)
    ours = session.timeline.at_positions(filter(placements.is_from_this_clone, seqs))
    return sum(not (event.flag("by_hand") or event.text("commit") or event.text("as")) for event in ours)


def _mending(checkout: Checkout, path: str) -> str:
    """Say how to mend a damaged file. Git can put back a file that was changed since it was committed or staged."""
    if ask(checkout, "diff", "--name-only", "--diff-filter=M", "--", f":(literal){path}"):
        return f"git -C {quote(checkout.root)} restore {quote(f':(literal){path}')}"
    return f"${{EDITOR:-vi}} {quote(f'{checkout.root}/{path}')}"


def _check_delivery(store: Store) -> Iterator[Finding]:
    loop = loop_status(store)
    unserved = {one.room: one.cause for one in catchup(store, None, None, None).stalls if one.kind == "loop"}
    for binding in all_bindings(store.local):
        member, sighting = binding.member, look_at(binding)
        if sighting.health == DEAD and not was_stopped(store.local, member):
            cause = f"messages cannot reach {member} in {binding.room}: {sighting.reason}; `foxroom rebind` moves them"
            yield Finding(member, "binding", cause, f"foxroom join {binding.room} {quote(member)} --unbind")
        elif sighting.health == OK and not loop.serves(binding.room):
            unserved.setdefault(binding.room, f"{member} has a pane, and no loop serves the room")
    for room, cause in unserved.items():
        yield Finding(room, "loop", f"{room}: {cause}", loop.how_to_start)
