"""The files of a plan, and what an edit of one means."""

from foxroom.features.forms import Edit, Form, Sets
from foxroom.features.plans.model import CREATED, SLOTS, STATUSES, STORY, effects
from foxroom.features.plans.replay import Replay
from foxroom.features.tasks.model import IN_PROGRESS


def _meaning(replay: Replay, edit: Edit) -> tuple[str, dict[str, object]]:
    """An edit records a fact, so it needs no authority, and may skip steps."""
    plan = replay.record
    sets: Sets = {edit.name: edit.value}
    if plan.kind == STORY and edit.value == IN_PROGRESS and edit.name == "status" and edit.owner is None:
        sets["owner"] = edit.editor  # work under way has an owner
    return f"{plan.kind}.edited", {**sets, "changed": list(sets), "epic": plan.epic}


PLAN_FORMS = {kind: Form(kind, SLOTS[kind], STATUSES[kind], CREATED[kind], effects, Replay, _meaning) for kind in SLOTS}
