"""The application: the console's files, and the way of every other request from its token to its answer."""

import asyncio
import json
from collections.abc import AsyncGenerator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing
from functools import cache, partial
from typing import Any
from urllib.parse import urlencode

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Mount, Router
from starlette.types import ASGIApp, Receive, Scope, Send

from foxroom.api.project import Project
from foxroom.api.serving import Serving
from foxroom.core.errors import BadInput, FoxroomError
from foxroom.web import console, fields
from foxroom.web.answers import HttpError, answer, failure, warnings_header
from foxroom.web.guard import Guard, require_write_access, secret_in, token_for
from foxroom.web.matching import Match, choose, matches
from foxroom.web.paging import Page
from foxroom.web.routes import ROUTES
from foxroom.web.streams import Stream, Streams
from foxroom.web.table import Call, Route

_THREADS = 8  # the library takes one lock, so more would help only while git or tmux is slow
_STREAM_THREADS = 2  # of their own, so that they go on meanwhile
_LONGEST_KEY = 255


def application(api: "Api") -> ASGIApp:
    """Build the application.

    The API comes first, so that its requests pass none of the console's files. It also gets what nothing fits.
    """
    return Guard(Router([Mount("/api", api), *console.routes()], redirect_slashes=False, default=api))


class Api:
    def __init__(self, project: Project) -> None:
        self._project, self._tokens = project, project.tokens
        self._acting_as = cache(project.acting_as)
        self._in_thread = partial(_run_in, ThreadPoolExecutor(_THREADS))
        self._rooms = {"mail"}  # those known to be here. None is ever deleted, and that one needs no creating
        self.streams = Streams(project, partial(_run_in, ThreadPoolExecutor(_STREAM_THREADS)))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            response = await self._respond(Request(scope, receive))
        except FoxroomError as error:
            response = failure(error)
        except OSError as error:
            response = failure(FoxroomError("system_error", f"{error}.", "Fix that, then try again."))
        except ClientDisconnect:
            return
        except Exception:
            hint = "Look whether it was stored. The server has printed what failed: please report that."
            await failure(HttpError(500, "internal_error", "Foxroom has a bug.", hint))(scope, receive, send)
            raise
        await response(scope, receive, send)

    async def _respond(self, request: Request) -> Response:
        secret = secret_in(request.headers)
        token = token_for(self._tokens, secret)
        route, room, arguments = await self._match(request)
        if route.writes:
            require_write_access(token)
        given = fields.from_query(
            fields.NO_FIELDS if route.has_body else route.fields, request.query_params, token.member
        )
        if route.has_body:
            given = fields.from_body(route.fields, await fields.body_of(request), token.member)
            token_for(self._tokens, secret)  # a body may take any time to come
        if route.returns is Stream and (last_seen := request.headers.get("last-event-id")):
            given["after"] = last_seen
        warnings: list[str] = []
        project = Serving(self._acting_as(token.member)).also_warning(warnings.append)
        call = Call(project, token, room or "", arguments | given)
        result = await self._in_thread(_handle, route, call, request.headers.get("idempotency-key"))
        if isinstance(result, Stream):
            return _EventStream(self.streams.frames(result, partial(self._tokens.find, secret)), request.method)
        headers = warnings_header(warnings)
        if isinstance(result, Page):
            return answer(list(result.items), headers={**headers, **result.headers, **_link(request, result)})
        return answer(result, route.status, headers)

    async def _match(self, request: Request) -> Match:
        found, method = matches(ROUTES, _raw_path(request)), "GET" if request.method == "HEAD" else request.method
        if found and found[0].room is not None and found[0].room not in self._rooms:
            self._rooms.update(await self._in_thread(self._project.room_names))
        match = choose(found, method, self._rooms)
        if match.room is not None and match.room not in self._rooms:
            await self._in_thread(Serving(self._project).require_room, match.room)
        return match


class _EventStream(StreamingResponse):
    def __init__(self, frames: AsyncGenerator[bytes, None], method: str) -> None:
        super().__init__([] if method == "HEAD" else frames, media_type="text/event-stream")
        self._frames = frames

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async with aclosing(self._frames):  # Starlette would leave that to the garbage collector
            await super().__call__(scope, receive, send)


async def _run_in(threads: ThreadPoolExecutor, function: Callable[..., Any], *arguments: object) -> Any:
    return await asyncio.get_running_loop().run_in_executor(threads, function, *arguments)


def _handle(route: Route, call: Call, key: str | None) -> Any:
    def handle(project: Project) -> Any:
        return route.run(call._replace(project=project))

    if key is None or route.again is None or route.method != "POST":
        return handle(call.project)
    if not 0 < len(key) <= _LONGEST_KEY:
        raise BadInput("bad_key", f"An Idempotency-Key has from 1 to {_LONGEST_KEY} characters.", "Use a UUID.")
    asked = json.dumps([route.path, call.room_name, call.arguments], sort_keys=True)
    return call.serving.once(key, asked, handle, partial(route.again, call))


def _raw_path(request: Request) -> str:
    return str(request.scope["raw_path"].decode("ascii"))


def _link(request: Request, page: Page[Any]) -> dict[str, str]:
    if page.next is None:
        return {}
    kept = [(name, value) for name, value in request.query_params.multi_items() if name not in (*page.next, "cursor")]
    return {"Link": f'<{_raw_path(request)}?{urlencode([*kept, *page.next.items()])}>; rel="next"'}
