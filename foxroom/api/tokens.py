"""Who may use this clone's HTTP server, and as which member."""

import builtins
import secrets
from collections.abc import Mapping
from hashlib import sha256
from typing import Any, NamedTuple

from foxroom.core import clock, ids
from foxroom.core.errors import BadInput, FoxroomError, did_you_mean
from foxroom.core.names import checked_member_name, same_name
from foxroom.core.text import checked_text
from foxroom.features.members.directory import directory
from foxroom.features.members.identity import identify, named
from foxroom.features.rooms.queries import among, the_one
from foxroom.store.store import Store
from foxroom.store.tokens import TokenFiles

_PREFIX = "fox_"
_LONGEST_LABEL = 200
_SERVERS_LABEL = "printed by foxroom serve"


class Token(NamedTuple):
    id: str  # names it, and opens nothing
    member: str
    read_only: bool
    label: str | None
    created_at: str
    token: str | None = None  # the secret, only when it is handed out


class Tokens:
    """Get it from `Project.tokens`. They belong to one clone and its worktrees, and are never committed."""

    def __init__(self, store: Store, actor: str | None) -> None:
        self._store, self._actor, self._files = store, actor, TokenFiles(store.folder)

    def add(self, member: str | None = None, *, read_only: bool = False, label: str | None = None) -> Token:
        """Add a token for a member, or for whoever is acting. Only a hash of its secret is kept."""
        label = label and checked_text(label, "label", _LONGEST_LABEL)
        return self._make(self._name(member), read_only, label, keep_secret=False)

    def for_server(self, *, read_only: bool = False) -> Token:
        """Return the acting member's own token.

        It stays the same until it is revoked, so an open page outlives a restart.
        """
        member = self._name(None)
        for saved in self._files.all():
            token = self.find(str(saved.get("secret")))
            if token and same_name(token.member, member) and token.read_only == read_only:
                return token._replace(token=saved["secret"])
        return self._make(member, read_only, _SERVERS_LABEL, keep_secret=True)

    def list(self) -> builtins.list[Token]:
        """List the tokens, oldest first, without their secrets."""
        self._store.require_init()
        return sorted(filter(None, map(_token, self._files.all())), key=lambda token: (token.created_at, token.id))

    def revoke(self, id: str) -> Token:
        """Revoke a token by its id or its secret. Running servers refuse it at once, and end its streams."""
        prefix = _id_of(id) if id.startswith(_PREFIX) else id
        if not prefix:
            raise BadInput("bad_id", "The token's id is empty.", "Look it up: foxroom token list")
        token = the_one(among({token.id: token for token in self.list()}), prefix, "token", "foxroom token list")
        self._files.remove(token.id)
        return token

    def find(self, secret: str) -> Token | None:
        """Return the token that has this secret, unless it has been revoked."""
        saved = self._files.get(_id_of(secret))
        return (
            _token(saved) if secrets.compare_digest(str(saved.get("hash")).encode(), _hash(secret).encode()) else None
        )

    def _name(self, member: str | None) -> str:
        actor = identify(self._store, self._actor, None) if member is None else named(self._store, member, "NAME")
        checked_member_name(actor.id)
        known = self._store.run(lambda session: [listed.id for listed, _ in directory(session)])
        if not (actor.person or any(same_name(name, actor.id) for name in known)):
            near = did_you_mean(actor.id, known)
            self._store.warn(f"{actor.id} is in no room. {near}Their first write makes them an agent in that room.")
        return actor.id

    def _make(self, member: str, read_only: bool, label: str | None, *, keep_secret: bool) -> Token:
        secret = _PREFIX + secrets.token_hex(24)
        token = Token(_id_of(secret), member, read_only, label, clock.to_iso(clock.now_ms()))
        try:
            self._files.add(
                token.id, {"token": token, "hash": _hash(secret), "secret": secret if keep_secret else None}
            )
        except OSError as error:
            hint = f"Run this outside any sandbox, where {self._store.folder} can be written."
            raise FoxroomError("not_stored", f"Could not store the token: {error.strerror}.", hint) from None
        return token._replace(token=secret)


def _token(saved: Mapping[str, Any]) -> Token | None:
    try:
        return Token(*saved["token"])
    except (KeyError, TypeError):
        return None


def _hash(secret: str) -> str:
    return sha256(secret.encode(errors="replace")).hexdigest()


def _id_of(secret: str) -> str:
    return ids.derived_id("token", _hash(secret))
