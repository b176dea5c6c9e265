"""A hosted agent's side of the room: what it is doing, and the messages that begin its turns."""

from foxroom.core import clock
from foxroom.features.agent_hooks import batches
from foxroom.features.agent_hooks.confirming import keep_unconfirmed
from foxroom.features.conflicts import notices
from foxroom.features.delivery import outbox, wake_policy
from foxroom.features.delivery.parcels import DELIVERING, LONGEST_BATCH
from foxroom.features.members import presence
from foxroom.features.members.agent_records import AgentRecord, Launch, keep_record, set_waiter
from foxroom.features.members.costs import note_cost
from foxroom.features.panes.bindings import routes_to
from foxroom.features.status.prime_report import prime
from foxroom.features.waiting.idle_watches import note_activity
from foxroom.features.watching.watcher import SLOW_POLL
from foxroom.store.session import Session
from foxroom.store.store import Store
from foxroom.terminals.processes import own_identity

_THIS_TURN = "turn"  # the occasion under which its messages are unconfirmed


class Inbox:
    def __init__(self, store: Store, launch: Launch) -> None:
        self._store, self._launch, self._name = store, launch, launch.id
        self._record = AgentRecord(launch.acp or "", "", own_identity(), wrapped=True)

    def open(self, session_id: str, *, resumable: bool) -> str:
        """Report the agent as ready, and return its primer. What its last host left unconfirmed is queued again."""
        self._record = self._record._replace(session=session_id, resumable=resumable)

        def report(session: Session) -> str:
            outbox.put_back_unconfirmed(session, self._name)
            set_waiter(session.local, self._name, self._record.process)
            note_activity(session, self._name, presence.IDLE)
            keep_record(session.local, self._name, self._record)
            return prime(session, self._name).text

        return self._store.run(report)

    def take(self, changed: set[str], *, turn_begins: bool) -> tuple[str, float]:
        """Take what is due, which begins a turn. Also return the seconds until a digest will be."""

        def take(session: Session) -> tuple[str, float]:
            handful = batches.take(session, self._name, LONGEST_BATCH, wakes=not turn_begins, turn_begins=turn_begins)
            if not (handful.text or turn_begins):
                return "", self._until_a_digest(session)
            keep_unconfirmed(session, self._name, handful, _THIS_TURN)  # first, so that no kill can lose them
            batches.hand_over(session, handful, "over the Agent Client Protocol")
            note_activity(session, self._name, presence.BUSY)
            return "\n".join(filter(None, (handful.text, notices.take(session, self._name)))), 0

        with self._store.local.lock(DELIVERING, self._name, wait=True):
            return self._store.run(take, suspects=changed)

    def _until_a_digest(self, session: Session) -> float:
        now, rooms = clock.now_ms(), [route.room for route in routes_to(session.local, self._name)]
        dues = [
            wake_policy.due(session, room, self._name, outbox.collect(session, room, self._name), now) for room in rooms
        ]
        return min(((due.later - now) / 1000 for due in dues if due.later), default=SLOW_POLL)

    def confirm(self, *, resumable: bool) -> None:
        """Note that the agent has kept this turn's messages."""

        def confirm(session: Session) -> None:
            keep_record(session.local, self._name, self._record)
            for route in routes_to(session.local, self._name):
                if (queue := outbox.load(session, route.room, self._name)) and queue.unconfirmed:
                    outbox.save(session, route.room, self._name, queue._replace(unconfirmed={}))

        self._record = self._record._replace(resumable=resumable)
        self._store.run(confirm)

    def report(self, activity: str) -> None:
        self._store.run(lambda session: note_activity(session, self._name, activity))

    def end_turn(self, tokens: int, *, has_failed: bool) -> None:
        """Queue again what is unconfirmed. After a failure it gets no offers, like an agent at its usage limit."""

        def end(session: Session) -> None:
            outbox.put_back_unconfirmed(session, self._name)
            keep_record(session.local, self._name, self._record._replace(at_limit=has_failed))
            note_cost(session.local, self._name, tokens=tokens)
            note_activity(session, self._name, presence.IDLE)

        self._store.run(end)
