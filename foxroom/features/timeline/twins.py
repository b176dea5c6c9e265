"""Twins: two lines under one id, which two clones each derived from the same cause. The smaller one stands.

Any other second line under an id is an alteration, and changes nothing.
"""

from foxroom.core.event import Event
from foxroom.store.redactions import same_but_for_redactions

_OF_A_DUTY = ("type", "target", "task", "about", "thread", "quiet_since")  # its words depend on when it was done
_BY_WHOEVER_IS_FIRST = ("epic.proposed", "milestone.started", "task.imported", "task.imported_comment")
_WHO_AND_WHEN = ("at", "sender", "clock")


def are_twins(one: Event, other: Event) -> bool:
    if one.sender.startswith("@") and other.sender.startswith("@"):  # no member: two loops did the same duty
        return same_but_for_redactions(one, other, _OF_A_DUTY)
    if one.flag("by_hand") and other.flag("by_hand"):  # an edit's id comes from its value
        edited = [name for name in other.texts("changed")[:1] if name in one.fields]
        return same_but_for_redactions(one, other, ["task", "reverts", *edited])
    if one.text("commit") and other.text("commit"):  # a rebase or a squash changes all else
        return same_but_for_redactions(one, other, ["type", "task", "story"])
    if one.type == "shift.ended":
        return same_but_for_redactions(one, other, ["type", "shift"])
    names = {*one.fields, *other.fields}.difference(_WHO_AND_WHEN if one.type in _BY_WHOEVER_IS_FIRST else ())
    return same_but_for_redactions(one, other, names)
