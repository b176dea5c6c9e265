"""Some agent CLIs drop what they were told when a turn is interrupted or fails. It is then delivered again.

So what such a CLI takes stays unconfirmed in the outbox, until a later hook shows that the CLI has kept it.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from foxroom.agent_clis import adapter as phases
from foxroom.agent_clis.adapter import UNFINISHED_STEP, WHOLE_TURN, Hooks
from foxroom.features.agent_hooks.batches import Handful
from foxroom.features.delivery import outbox
from foxroom.features.delivery.outbox import WITH_THE_PROMPT, Outbox
from foxroom.features.delivery.wording import PREFIX
from foxroom.features.panes.bindings import routes_to
from foxroom.store.session import Session


def review_earlier(session: Session, member: str, hooks: Hooks, phase: str, payload: Mapping[str, Any]) -> None:
    """Confirm what this event shows that the agent has kept, and queue again what it shows to be lost."""
    if _shows_a_loss(hooks, phase, payload):
        outbox.put_back_unconfirmed(session, member)
    for room, queue in _outboxes(session, member):
        if phase == phases.PROMPT:
            reviewed = _after_prompt(session, room, queue, hooks, str(payload.get("prompt")))
        elif phase in (phases.STOP, phases.FAILED):
            reviewed = queue._replace(unconfirmed={})
        elif phase == phases.STEP and hooks.forgets == UNFINISHED_STEP:
            kept = [WITH_THE_PROMPT] if _is_before_a_tool(payload) else [WITH_THE_PROMPT, _step_of(payload)]
            reviewed = queue._replace(unconfirmed={k: seqs for k, seqs in queue.unconfirmed.items() if k not in kept})
        else:
            continue
        if reviewed != queue:
            outbox.save(session, room, member, reviewed)


def keep_unconfirmed(session: Session, member: str, said: Handful, occasion: str) -> None:
    for parcel, attempt in said.taken:
        if queue := outbox.load(session, parcel.binding.room, member):
            seqs = [letter.seq for letter in attempt.covered]
            outbox.save(session, parcel.binding.room, member, outbox.with_unconfirmed(queue, occasion, seqs))


def note_said(
    session: Session, member: str, hooks: Hooks, phase: str, payload: Mapping[str, Any], said: Handful
) -> None:
    """Keep what this hook has just said as unconfirmed, if the CLI may yet drop it."""
    if phase == phases.PROMPT and hooks.forgets:
        occasion = WITH_THE_PROMPT
    elif phase == phases.STEP and (hooks.forgets == WHOLE_TURN or (hooks.forgets and _is_before_a_tool(payload))):
        occasion = _step_of(payload)
    else:
        return
    keep_unconfirmed(session, member, said, occasion)


def awaits_a_step(session: Session, member: str, hooks: Hooks) -> bool:
    """Say whether the agent's next step may confirm something, so that its hook must take a full look."""
    return hooks.forgets == UNFINISHED_STEP and any(queue.unconfirmed for _, queue in _outboxes(session, member))


def _shows_a_loss(hooks: Hooks, phase: str, payload: Mapping[str, Any]) -> bool:
    """Say whether a hook's event shows that the last turn was cut short.

    An interrupted turn fires no hook. It shows when what follows a turn comes with no end of the last one.
    """
    if phase == phases.STOP:
        return hooks.no_answer is not None and payload.get("prompt_response") == hooks.no_answer
    if phase == phases.START:
        return payload.get("source") != "compact"
    return phase in (phases.PROMPT, phases.RESTING, phases.END)


def _after_prompt(session: Session, room: str, queue: Outbox, hooks: Hooks, prompt: str) -> Outbox:
    """Note the letters in a prompt. One that was left in the input, and sent on by the user, no longer waits."""
    ids = re.findall(rf"{re.escape(PREFIX)}\[{re.escape(room)}\] (\S+) from ", prompt)
    seqs = [event.seq for id in ids if (event := session.timeline.get(room, id))]
    if sent_on := [seq for seq in seqs if seq in queue.waiting and (queue.why or seq in queue.with_next_turn)]:
        queue = outbox.without(queue, sent_on)
    return outbox.with_unconfirmed(queue, WITH_THE_PROMPT, seqs) if hooks.forgets else queue


def _outboxes(session: Session, member: str) -> Iterator[tuple[str, Outbox]]:
    for route in routes_to(session.local, member):
        if queue := outbox.load(session, route.room, member):
            yield route.room, queue


def _is_before_a_tool(payload: Mapping[str, Any]) -> bool:
    return payload.get("hook_event_name") == "PreToolUse"


def _step_of(payload: Mapping[str, Any]) -> str:
    return f"step {payload.get('tool_use_id')}"
