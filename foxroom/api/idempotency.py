"""Writes that are safe to retry."""

from collections.abc import Callable
from typing import Any

from foxroom.api.data import to_data
from foxroom.core.errors import Refused
from foxroom.core.ids import derived_id
from foxroom.features.timeline.entries import Entry, entry_of
from foxroom.store import saved_responses
from foxroom.store.journal import Request
from foxroom.store.session import Session
from foxroom.store.store import Repeated, Store


def run_once(
    store: Store,
    member: str,
    key: str,
    asked: str,
    do: Callable[[Store], object],
    again: Callable[[list[Entry]], object],
) -> Any:
    request = Request(derived_id(member.casefold(), key), derived_id(asked))
    # A repeat that overtakes its original waits for the answer. Keys share a few locks, so that none pile up.
    with store.local.lock("request", request.key[0], wait=True):
        if kept := saved_responses.recall(store.folder, request.key):
            _require_same(request, kept["fingerprint"])
            return kept["answer"]
        try:
            result = do(store.for_request(request))
        except Repeated as repeated:
            _require_same(request, repeated.earlier.fingerprint)
            return to_data(again(_entries_of(store, repeated.earlier)))
        answer = to_data(result)
        if not (isinstance(result, Entry) and result.type == "message"):  # that stays as it is, and needs no copy
            saved_responses.keep(store.folder, request.key, {"fingerprint": request.fingerprint, "answer": answer})
        return answer


def _require_same(request: Request, fingerprint: str) -> None:
    if fingerprint != request.fingerprint:
        raise Refused(
            "key_reused",
            "You have used this idempotency key for another request, so nothing was stored.",
            "Give each request a key of its own, and repeat a key only with the same request.",
        )


def _entries_of(store: Store, request: Request) -> list[Entry]:
    def find(session: Session) -> list[Entry]:
        return [entry_of(session, event) for room, id in request.events if (event := session.timeline.get(room, id))]

    return store.run(find)
