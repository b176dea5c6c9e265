"""A thread for each pane that has something due, so that no pane delays another."""

import threading
import time
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from foxroom.core.errors import FoxroomError
from foxroom.features.delivery.attempts import deliver, remove_unsent_text
from foxroom.features.delivery.courier import Trace, parcel_for, record
from foxroom.features.delivery.parcels import DELIVERED, DELIVERING, PARTIAL, Attempt, Parcel
from foxroom.features.members.costs import note_cost
from foxroom.features.panes.bindings import Binding
from foxroom.features.panes.probing import DEAD
from foxroom.features.shifts import budget
from foxroom.features.watching.watcher import SLOW_POLL
from foxroom.store.session import Session
from foxroom.store.store import Store

_FIRST_RETRY, _SLOWEST_RETRY, _DEAD_RETRY = 0.05, 4.0, 60.0  # seconds
_RECORD_RETRY = 0.5


class _Retry(NamedTuple):
    waiting: object  # what waited then: anything new is tried at once
    delay: float
    due: float


class Dispatcher:
    def __init__(
        self,
        store: Store,
        on_trace: Callable[[Trace], None],
        on_problem: Callable[[FoxroomError], None],
        on_done: Callable[[], None],
    ) -> None:
        self._store, self._on_trace, self._on_problem, self._on_done = store, on_trace, on_problem, on_done
        self._couriers: dict[object, threading.Thread] = {}
        self._retries: dict[Binding, _Retry] = {}
        self._half_typed: set[Binding] = set()  # their input may hold our text, though a hook has delivered it since
        self._stopping = False

    def __enter__(self) -> "Dispatcher":
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping = True
        for courier in list(self._couriers.values()):
            courier.join()

    def dispatch(self, waiting: dict[Binding, object]) -> float:
        """Start the deliveries that are due, and return how long until the next one is."""
        pause = SLOW_POLL
        for binding, what in (dict.fromkeys(self._half_typed.copy()) | waiting).items():
            if binding.pane in self._couriers:
                continue  # it wakes the loop when it is done
            retry = self._retries.get(binding)
            if retry and retry.waiting == what and retry.due > time.monotonic():
                pause = min(pause, retry.due - time.monotonic())
                continue
            courier = threading.Thread(target=partial(self._deliver, binding, what))
            self._couriers[binding.pane] = courier
            courier.start()
        return pause

    def _deliver(self, binding: Binding, what: object) -> None:
        retry = self._retries.pop(binding, None)
        delay: float | None = min(retry.delay * 2, _SLOWEST_RETRY) if retry and retry.waiting == what else _FIRST_RETRY
        try:
            with self._store.local.lock(DELIVERING, binding.member, wait=False) as had:
                if had and (parcel := self._store.run(partial(_paid_for, binding=binding))):
                    try:
                        trace = self._record(parcel, attempt := deliver(parcel))
                    finally:
                        budget.clear_set_aside(self._store.local, binding.member)
                    delay = None if attempt.outcome == DELIVERED else _DEAD_RETRY if attempt.health == DEAD else delay
                    if attempt.outcome == PARTIAL:
                        self._half_typed.add(binding)
                    if trace:
                        self._on_trace(trace)
                elif had and binding in self._half_typed and remove_unsent_text(binding):
                    self._half_typed.remove(binding)
        except FoxroomError as error:
            self._on_problem(error)
        except OSError as error:
            self._on_problem(FoxroomError("storage_failed", f"Could not take a lock: {error}.", "It is tried again."))
        finally:
            if delay:
                self._retries[binding] = _Retry(what, delay, time.monotonic() + delay)
            del self._couriers[binding.pane]
            self._on_done()

    def _record(self, parcel: Parcel, attempt: Attempt) -> Trace | None:
        """Hold the pane until it works: what is typed and not recorded would be typed again."""
        as_before = attempt.reason == parcel.why and list(attempt.announced) in ([], parcel.announced)
        if not attempt.may_have_woken and as_before:
            return None
        while True:
            try:
                return self._store.run(partial(_record_with_its_turn, parcel=parcel, attempt=attempt))
            except FoxroomError as error:
                if self._stopping:
                    raise
                self._on_problem(error)
                time.sleep(_RECORD_RETRY)


def _paid_for(session: Session, binding: Binding) -> Parcel | None:
    parcel = parcel_for(session, binding)
    return parcel if parcel and (binding.person or budget.set_aside(session, binding.room, binding.member)) else None


def _record_with_its_turn(session: Session, parcel: Parcel, attempt: Attempt) -> Trace | None:
    if attempt.may_have_woken:
        budget.count_set_aside(session, parcel.binding.member, "a delivery")
        if not parcel.binding.person:
            note_cost(session.local, parcel.binding.member, wakes=1)
    return record(session, parcel, attempt)
