"""What a shift says of itself. An agent that waits in `next` gets only this text, so it has the commands."""

import time

from foxroom.features.shifts.model import BY_REQUEST, DONE, OUT_OF_TIME, OUT_OF_TURNS, REPLACED, Shift, Terms

WHY_IT_ENDED = {
    OUT_OF_TIME: "its time was up",
    OUT_OF_TURNS: "its turns were used up",
    DONE: "all its work was done",
    BY_REQUEST: "it was ended on request",
    REPLACED: "a later shift took its place",
}


def terms_of(terms: Terms) -> str:
    parts = (
        f"on epic {terms.epic}" if terms.epic else "on the room's ready work",
        terms.lead and f"led by {terms.lead}",
        terms.until and time.strftime("until %Y-%m-%d %H:%M %Z", time.localtime(terms.until // 1000)),
        terms.max_turns and f"with at most {terms.max_turns} turn{'s' * (terms.max_turns > 1)}",
    )
    return ", ".join(part for part in parts if isinstance(part, str))


def turns_of(shift: Shift) -> str:
    most = shift.terms.max_turns
    return f"{shift.turns_used}{f' of {most}' if most else ''} turn{'s' * ((most or shift.turns_used) != 1)} used"


def opening(room: str, terms: Terms) -> str:
    return f"started a shift {terms_of(terms)}" + (f". {briefing(room, terms)}" if terms.lead else "")


def briefing(room: str, terms: Terms) -> str:
    first = f"foxroom epic resume {room} {terms.epic}" if terms.epic else f"foxroom status {room}"
    hand_over = (
        f"foxroom log append {room} {terms.epic} TITLE --next TEXT" if terms.epic else f"foxroom send {room} TEXT"
    )
    return (
        f"{terms.lead}, you coordinate, and no person is there. Begin with `{first}`. "
        "The loop offers ready work to idle agents. Add and split work, answer questions, review what is finished, "
        "and move what is stuck. "
        + (f"When work is done, run `foxroom epic next {room} {terms.epic}`. " if terms.epic else "")
        + "Each waking of any agent is a turn, so say little, and ask with --reply-expected. "
        f"The shift may end at any turn, so keep a record as you go: `{hand_over}`. "
        "End your turn when nothing needs you."
    )


def closing(shift: Shift) -> str:
    return (
        f"the shift is over: {WHY_IT_ENDED[shift.why or BY_REQUEST]} ({turns_of(shift)}). "
        f"No agent is woken until a person posts. See: foxroom catchup {shift.room}"
    )


def offer(room: str, kind: str, id: str, member: str) -> str:
    return f"{kind} {id} is ready. {member} can take it with `foxroom task claim {room} {id} --as {member}`"


def prod(room: str, kind: str, id: str, member: str) -> str:
    return (
        f"{member} has gone idle on {kind} {id}. Carry on with it, or say where it stands with "
        f"`foxroom task touch {room} {id} --as {member}` (or complete, block, abandon)"
    )
