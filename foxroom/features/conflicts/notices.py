"""What each agent has yet to hear of conflicts. A notice comes between its steps, and never wakes it."""

from collections import defaultdict
from typing import TYPE_CHECKING, Any

from foxroom.core import clock
from foxroom.core.text import first_line, in_brief, one_line
from foxroom.features.delivery.wording import PREFIX
from foxroom.features.tasks.queries import find_task
from foxroom.store.local import LocalState
from foxroom.store.session import Session

if TYPE_CHECKING:  # a hook only reads notices, and must not load what finds conflicts
    from foxroom.features.conflicts.finding import Found

NOTICES = "conflict notices"  # local state, by member
_REMEMBERED_FOR = 12 * 3_600_000  # after a conflict was last seen
_MOST_AT_ONCE, _LONGEST = 3, 900


def note(session: Session, found: list["Found"]) -> None:
    """Replace what waits for each member with the conflicts that they have not heard of."""
    local, now = session.local, clock.now_ms()
    theirs: dict[str, list[tuple[Found, int]]] = defaultdict(list, {name: [] for name in local.keys_under(NOTICES)})
    for one in found:
        for place, side in enumerate(one.sides):
            for member in side.members if side.checkout else ():
                theirs[member.casefold()].append((one, place))
    for member, conflicts in theirs.items():
        old = local.get(NOTICES, member)
        told = {key: at for key, at in old.get("told", {}).items() if now - at < _REMEMBERED_FOR}
        waiting = [notice for one, place in conflicts if (notice := _notice(one, place, told, now))]
        if (new := {"told": told, "waiting": waiting}) != old:
            local.put(NOTICES, member, value=new)


def _notice(found: "Found", place: int, told: dict[str, int], now: int) -> dict[str, Any] | None:
    """Describe the files that are news to one side. A conflict with work that has since landed is none."""
    own, other = found.sides[place], found.sides[1 - place]
    is_the_base, work = other.base is None and other.checkout is None, own.task.id if own.task else own.name
    keys = {}
    for file in found.files:
        start = f"{work}\0{file}\0"
        key = start + ("" if is_the_base else next(iter(other.members), other.name))
        if not (known := [one for one in told if one == key or (is_the_base and one.startswith(start))]):
            keys[file] = key
        told.update((one, now) for one in known if now - told[one] > _REMEMBERED_FOR // 2)
    if not keys:
        return None
    hunks = [hunk for hunk in found.hunks if hunk.file in keys][:_MOST_AT_ONCE]
    lines = []
    for hunk in hunks:
        if hunk.lines:
            theirs = one_line(hunk.texts[1 - place]) or "(nothing)"
            lines.append(f"  {one_line(hunk.file)}:{hunk.lines[place]}, where theirs has: {theirs}")
        else:
            lines.append(f"  {one_line(hunk.file)}: binary, or deleted or moved on one side")
    if rest := [file for file in keys if file not in {hunk.file for hunk in hunks}]:
        lines.append(f"  also: {one_line(in_brief(rest, 5))}")
    if is_the_base:
        advice = f"That has landed. At a good moment, commit and: git merge {other.name}"
    elif place:
        advice = "Theirs is likely to land first, and you to merge it. Keep clear of those lines, or agree with them."
    else:
        advice = "Yours is likely to land first. They are told too."
    return {
        "keys": list(keys.values()),
        "with": f"those of {other.members[0]} on {other.name}" if other.members else other.name,
        "task": [other.task.room, other.task.id] if other.task else None,
        "text": "\n".join(lines)[:_LONGEST] + f"\n  {one_line(advice)}",
    }


def has_any(local: LocalState, member: str) -> bool:
    return bool(local.get(NOTICES, member).get("waiting"))


def take(session: Session, member: str) -> str:
    """Return the next few notices, which count as heard from now on."""
    state = session.local.get(NOTICES, member)
    if not (taken := state.get("waiting", [])[:_MOST_AT_ONCE]):
        return ""
    told = state["told"] | {key: clock.now_ms() for notice in taken for key in notice["keys"]}
    session.local.put(NOTICES, member, value={"told": told, "waiting": state["waiting"][len(taken) :]})
    texts = []
    for notice in taken:
        task = find_task(session, *notice["task"]) if notice["task"] else None
        about = f' ({task.type} {task.id} "{first_line(task.title, 60)}")' if task else ""
        texts.append(f"{PREFIX}Your changes would conflict with {one_line(notice['with'])}{about}:\n{notice['text']}")
    return "\n".join(texts)
