"""Results and failures as responses."""

import json
from collections.abc import Mapping, Sequence

from starlette.responses import Response

from foxroom.api.data import to_data
from foxroom.core.errors import BadInput, Changed, FoxroomError, NotFound, Refused
from foxroom.core.text import to_json
from foxroom.web.hints import requests_in

# A refusal that turns on who asks, and not on the state of the room.
_FORBIDDEN = (
    *("not_coordinator", "not_lead", "not_owner", "not_yours", "wrong_role"),
    *("read_only", "muted", "private_child", "private_pane"),
)
_BY_CODE = {
    **dict.fromkeys(_FORBIDDEN, 403),
    "no_remote": 409,
    "too_long": 413,
    "key_reused": 422,
    "secret": 422,
    "rate_limited": 429,
}
_BY_KIND = ((NotFound, 404), (BadInput, 400), (Refused, 409))
_UNAVAILABLE = 503  # the disk, git or tmux has failed
_MOST_WARNINGS, _LONGEST_WARNING = 5, 400  # since clients limit the size of headers


class HttpError(FoxroomError):
    """A failure that only HTTP has."""

    def __init__(
        self, status: int, code: str, message: str, hint: str, headers: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(code, message, hint)
        self.status, self.headers = status, headers


def answer(value: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(to_json(to_data(value)) + "\n", status, headers, "application/json")


def failure(error: FoxroomError) -> Response:
    if isinstance(error, HttpError):
        return answer(error, error.status, error.headers)
    usual = next((status for kind, status in _BY_KIND if isinstance(error, kind)), _UNAVAILABLE)
    data = to_data(error)
    if requests := requests_in(error.hint):
        data["next"] = to_data(requests)
    if isinstance(error, Changed):
        data["now"] = error.now
    return answer(data, _BY_CODE.get(error.code, usual))


def warnings_header(warnings: Sequence[str]) -> dict[str, str]:
    """Spell warnings as a header, since a result may be a list. The JSON is in ASCII, and on one line."""
    shown = [text[:_LONGEST_WARNING] for text in dict.fromkeys(warnings)][:_MOST_WARNINGS]
    return {"Foxroom-Warnings": json.dumps(shown)} if shown else {}
