"""Who may speak."""

from typing import Annotated, Any

from foxroom import BadInput
from foxroom.api.choices import MODES
from foxroom.api.operations import calling, extending
from foxroom.core.arguments import about, one_of
from foxroom.features.turns.api import Turns
from foxroom.mcp.connection import Call
from foxroom.mcp.results import Data, as_object, entry_data, turn_data
from foxroom.mcp.tool import Tool


def set_mode(
    call: Call,
    mode: Annotated[str | None, one_of(MODES)] = None,
    lead: Annotated[str | None, about("Who answers first, or moderates")] = None,
) -> Data:
    if mode is None and lead is not None:
        raise BadInput("bad_arguments", "`lead` goes with a mode.", "Add mode=sequential or mode=moderator.")
    turn = call.room.turns.current() if mode is None else call.room.turns.set_mode(mode, lead=lead)
    return as_object(turn) | turn_data(turn)


@extending(Turns.invoke)
def invoke(call: Call, **given: Any) -> Data:
    return entry_data(call.room.turns.invoke(**given))


TOOLS = [
    Tool(
        "room_set_mode",
        "As coordinator, set who may speak. Without `mode`, shows whose turn it is.",
        set_mode,
    ),
    Tool(
        "room_direct_invoke",
        "As coordinator or moderator, let a member send one message out of turn.",
        invoke,
        spellings={"to": ("name",)},
    ),
    Tool("room_skip_current", "As coordinator or moderator, pass over whoever has the floor.", calling(Turns.skip)),
]
