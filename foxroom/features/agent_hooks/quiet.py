"""What a hook's full look leaves behind, so that the next one can see at a glance that there is no news."""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from foxroom.agent_clis.adapter import STEP, Adapter
from foxroom.core import clock, files
from foxroom.features.conflicts.notices import NOTICES
from foxroom.features.members.admission import ALIVE
from foxroom.features.members.agent_records import AGENT
from foxroom.features.members.identity import SEATS
from foxroom.features.members.presence import ACTIVITY
from foxroom.features.panes.bindings import BINDINGS
from foxroom.git.stamps import trust_files
from foxroom.store import layout, scan
from foxroom.store.session import Session
from foxroom.store.store import Store

_KEPT_FOR = 86_400_000  # a session that is killed never takes its note away


class Quiet(NamedTuple):
    """A note that spares hooks a look: while its files are unchanged, its events have nothing to do but
    touch `alive`.
    """

    events: list[str]
    but_tools: list[str]  # the steps of these tools always take a full look
    stamps: dict[str, str]
    alive: str | None


def stamps_before_a_look(store: Store) -> dict[str, str]:
    """Stamp the files that are read or changed without the lock. Stamps taken after the look could hide a change."""
    local, checkout = store.local, store.checkout
    return _stamps(
        [local.path(SEATS), local.path(BINDINGS), f"{checkout.common_dir}/worktrees", *trust_files(checkout)]
    )


def quiet_after(session: Session, store: Store, adapter: Adapter, member: str | None, before: dict[str, str]) -> Quiet:
    local = session.local
    own = [local.path(key, member) for key in (ACTIVITY, AGENT, NOTICES)] if member else []
    stamps = _stamps([f"{store.folder}/{layout.JOURNAL}", *own]) | scan.telltales(
        session.ledger.index, store.checkouts()
    )
    steps = [event for event, phase in (adapter.hooks.phases if adapter.hooks else {}).items() if phase == STEP]
    delegating = [adapter.hooks.subagent_tool] if adapter.hooks and adapter.hooks.subagent_tool else []
    return Quiet(steps, delegating, before | stamps, local.path(ALIVE, member) if member else None)


def keep_note(path: str, quiet: Quiet, who: list[str | None]) -> None:
    """Store a note for the next hook. A session's first note clears away the old ones."""
    folder = os.path.dirname(path)
    files.make_shared_folder(os.path.dirname(folder))
    files.make_shared_folder(folder)
    for entry in () if os.path.exists(path) else list(os.scandir(folder)):
        with suppress(FileNotFoundError):
            if abs(clock.now_ms() - entry.stat().st_mtime_ns // 1_000_000) > _KEPT_FOR:
                os.unlink(entry.path)
    files.replace(path, json.dumps({**quiet._asdict(), "who": who}).encode(), shared=True)


def _stamps(paths: Iterable[str]) -> dict[str, str]:
    return {path: files.stamp(path) for path in paths}
