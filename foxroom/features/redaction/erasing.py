"""Erasing redacted text from all that a clone keeps. The store calls this in whichever clone has the redaction."""

import json
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import partial

from foxroom.core import files
from foxroom.core.document import BrokenDocument, Document
from foxroom.core.errors import FoxroomError
from foxroom.core.event import Event
from foxroom.features.members.agent_records import LAST_SCREEN
from foxroom.features.search import index
from foxroom.features.task_files.kinds import entity_at
from foxroom.features.task_files.writing import VIEW_RULES
from foxroom.features.workers.leases import forget_errors
from foxroom.git import trees
from foxroom.git.checkout import Checkout
from foxroom.store import erasure, layout, redactions, saved_responses, scan
from foxroom.store.session import Session
from foxroom.store.store import refresh
from foxroom.sync.erase import Hidden, rewrite_uncommitted, scrubbed_segment
from foxroom.sync.views import updated


def erase(session: Session, checkouts: Sequence[Checkout], *, everything: bool) -> None:
    """Erase from these checkouts, and with `everything` also from the journal and the clone's other state."""
    ledger = session.ledger
    for checkout in checkouts:
        for problem in erase_uncommitted(session, checkout):
            session.warn(problem)
    # The index quotes hand edits, so it has to see the files as they are now.
    changes = scan.find_changes(ledger.index, [session.checkout, *session.checkout.siblings()], (), thorough=False)
    refresh(session, changes)
    if everything:
        hidden = erasure.all_hidden(ledger.index)
        _forget_local_copies(session, [event for room, id in hidden if (event := session.timeline.get(room, id))])
        ledger.journal.overwrite({id for _, id in hidden}, partial(_blanked, hidden))
    ledger.save()
    if everything or any(one.changed for one in changes):
        ledger.index.purge()


def erase_uncommitted(session: Session, checkout: Checkout) -> list[str]:
    """Erase from a checkout's staged and uncommitted files. Return what to say of those that it had to leave."""
    hidden, entities = erasure.all_hidden(session.ledger.index), erasure.hidden_entities(session.ledger.index)
    if not hidden:
        return []
    held, problems = set(scan.held_in(session.ledger.index, checkout)), {}

    def scrub(path: str, content: bytes) -> bytes:
        try:
            if layout.is_segment(path):
                return scrubbed_segment(layout.locate(path)[0], content, hidden)
            return _scrubbed_view(session, path, content, hidden)
        except BrokenDocument:
            problems[path] = f"{checkout.root}/{path} cannot be read, and may hold redacted text. Mend or discard it."
            return content

    def is_suspect(path: str) -> bool:
        if path in held:  # rewritten here, a stranger's file would count as our own
            return False
        return layout.is_segment(path) or (
            layout.is_view(path) and (layout.locate(path)[0], entity_at(path)) in entities
        )

    try:
        rewrite_uncommitted(checkout, is_suspect, scrub)
    except (FoxroomError, OSError) as error:
        return [f"Redacted text may be left in {checkout.root}/{layout.FOLDER}: {error}"]
    return list(problems.values())


def files_with_hidden_text(session: Session, commits: list[str]) -> list[str]:
    """Return the files to which any of these commits gave a text that is redacted."""
    hidden = erasure.all_hidden(session.ledger.index)
    changes = [one for one in trees.changes_by(session.checkout, commits, layout.ROOMS) if one.new]
    found = []
    for change, content in zip(
        changes, trees.read_blobs(session.checkout, [str(one.new) for one in changes]), strict=True
    ):
        room, scrubbed = layout.locate(change.path)[0], content
        with suppress(BrokenDocument):
            if layout.is_segment(change.path):
                scrubbed = scrubbed_segment(room, content, hidden)
            elif (room, entity_at(change.path)) in erasure.hidden_entities(session.ledger.index):
                scrubbed = _scrubbed_view(session, change.path, content, hidden)
        if scrubbed != content:
            found.append(change.path)
    return list(dict.fromkeys(found))


def _scrubbed_view(session: Session, path: str, content: bytes, hidden: Hidden) -> bytes:
    """Return the file with the present value in each field that a redaction has touched. Hand edits stay."""
    room, document = layout.locate(path)[0], Document.parse(content)
    events = session.timeline.fold_input(room, entity_at(path))
    names = {name.partition(".")[0] for event in events for name in hidden.get((room, event.id), ())}
    outdated = {
        name: field
        for name, field in VIEW_RULES.fields_for(path, document, events).items()
        if name in names and (old := document.get(name)) and (old.content or None) != (field.value or None)
    }
    return updated(document, outdated, {event.id for event in events}).to_bytes() if outdated else content


def _blanked(hidden: Hidden, event: Event) -> bytes | None:
    """Return the event's line for the journal, where it must fit in the place of the old one."""
    if not (names := hidden.get((event.room, event.id))):
        return None
    line = redactions.scrubbed(event, names).line
    if len(line) <= len(event.line):
        return line
    # The index fills in the word. Another program may have spelled the rest of the line more briefly than we would.
    fields = redactions.scrubbed(event, names, filler="").fields
    return json.dumps(fields, ensure_ascii=False, separators=(",", ":")).encode()


def _forget_local_copies(session: Session, events: Collection[Event]) -> None:
    folder = layout.state_folder(session.checkout)
    index.delete(folder)
    saved_responses.forget_all(folder)
    for member in session.local.keys_under(LAST_SCREEN):
        session.local.put(LAST_SCREEN, member, value={**session.local.get(LAST_SCREEN, member), "text": ""})
    # A worker's output is kept under the id of the request, and may hold the words of the request or of the answer.
    requests = {event.id for event in events} | {
        event.ref("reply_to") or "" for event in events if event.text("outcome")
    }
    forget_errors(session, requests)
    for id in filter(None, requests):
        files.remove(f"{layout.private_folder(folder, layout.ANSWERS)}/{id}")
    commits = [event.text("commit") for event in events if event.text("subject") == redactions.REDACTED]
    session.ledger.index.among("UPDATE trailers SET subject = ? WHERE id IN (…)", commits, redactions.REDACTED)
