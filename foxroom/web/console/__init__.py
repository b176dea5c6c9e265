"""The console: a page that holds no data of its own, and is a client of the HTTP API."""

from pathlib import Path

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from foxroom.web.console.files import INDEX, STATIC, policy

_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_HEADERS = {
    "Content-Security-Policy": policy(
        script="'self'", style="'self'", img="'self'", connect="'self'", more=["frame-ancestors 'none'"]
    ),
    "Cache-Control": "no-store",  # the first address has the token, and an upgrade must not meet old modules
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def routes() -> list[BaseRoute]:
    """Return a route for each file, so that no request names a path to open."""
    files = [file for file in sorted(STATIC.rglob("*")) if file.suffix in _MEDIA_TYPES and file != INDEX]
    return [_route("/", INDEX), *(_route(f"/static/{file.relative_to(STATIC).as_posix()}", file) for file in files)]


def _route(path: str, file: Path) -> Route:
    content = file.read_bytes()

    async def serve(_: Request) -> Response:
        return Response(content, media_type=_MEDIA_TYPES[file.suffix], headers=_HEADERS)

    return Route(path, serve, include_in_schema=False)
