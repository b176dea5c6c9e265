"""Who gets in: the Host and Origin of every request, and the token of those to the API."""

import re

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from foxroom.api.tokens import Token, Tokens
from foxroom.web.answers import HttpError, failure

_THIS_MACHINE = re.compile(r"(?:127\.0\.0\.1|localhost|\[::1\])(:[0-9]{1,5})?", re.IGNORECASE)
_HEADERS = {
    b"content-security-policy": b"default-src 'none'; frame-ancestors 'none'; base-uri 'none'; form-action 'none'",
    b"x-content-type-options": b"nosniff",
    b"x-frame-options": b"DENY",
    b"referrer-policy": b"no-referrer",
    b"cross-origin-resource-policy": b"same-origin",
    b"cross-origin-opener-policy": b"same-origin",
    b"cache-control": b"no-store",
}


class Guard:
    """Keeps other sites' pages out, and gives each response the security headers that it has not set itself."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                own = dict(message["headers"])
                message["headers"] = [*message["headers"], *(pair for pair in _HEADERS.items() if pair[0] not in own)]
            await send(message)

        refusal = _why_foreign(Headers(scope=scope))
        await (failure(refusal) if refusal else self._app)(scope, receive, send_guarded)


def secret_in(headers: Headers) -> str:
    scheme, _, secret = headers.get("authorization", "").partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else ""


def token_for(tokens: Tokens, secret: str) -> Token:
    if secret and (token := tokens.find(secret)):
        return token
    raise HttpError(
        401,
        "bad_token" if secret else "no_token",
        "The token is unknown here, or has been revoked." if secret else "This needs a token.",
        "Send `Authorization: Bearer TOKEN`, with the one that `foxroom serve` printed or from: foxroom token add",
        {"WWW-Authenticate": 'Bearer realm="foxroom"'},
    )


def require_write_access(token: Token) -> None:
    if token.read_only:
        hint = f"Ask for one with write access: foxroom token add {token.member}"
        raise HttpError(403, "read_only", "This needs write access, and the token is read-only.", hint)


def _why_foreign(headers: Headers) -> HttpError | None:
    """Refuse a request from another site.

    A site can point its own name at 127.0.0.1. The Host's port may be any, as at the far end of a tunnel.
    """
    hosts = headers.getlist("host")
    if len(hosts) != 1 or (host := _THIS_MACHINE.fullmatch(hosts[0])) is None:
        return HttpError(403, "bad_host", "The Host header does not name this machine.", "Use 127.0.0.1 or localhost.")
    for origin in headers.getlist("origin"):
        scheme, _, place = origin.partition("://")
        if scheme != "http" or (site := _THIS_MACHINE.fullmatch(place)) is None or site[1] != host[1]:
            hint = "Use the console at this address, or a program that sends no Origin."
            return HttpError(
                403, "bad_origin", "The Origin is another site, whose pages may not use this server.", hint
            )
    return None
