"""What a checked-out file says beyond the entity's events: stand-ins for those that have not arrived, and drafts.

A draft is worked out as if the file were committed on top of the place where its branch leaves the default branch.
"""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from foxroom.core.conflicts import conflict_sides
from foxroom.core.event import Event
from foxroom.core.files import LARGEST_DOCUMENT
from foxroom.features.fields.forms import in_force
from foxroom.features.task_files import history
from foxroom.features.task_files.authors import Author
from foxroom.features.task_files.branch import Branch, tags_before
from foxroom.features.task_files.edits import NAMESAKE, Edits, Version
from foxroom.features.task_files.entity_file import EntityFile, Lines
from foxroom.features.task_files.kinds import key_of
from foxroom.features.task_files.reading import Words
from foxroom.features.task_files.references import Names
from foxroom.features.task_files.values import Unreadable
from foxroom.git.checkout import Checkout
from foxroom.git.provenance import Provenance, provenance
from foxroom.git.trees import read_blobs
from foxroom.store import layout
from foxroom.store.session import Session
from foxroom.store.stand_ins import NO_CHECKOUT


class Reading(NamedTuple):
    stand_ins: Sequence[Event] = ()
    drafts: Sequence[Event] = ()  # before the secret screen
    problem: str | None = None
    is_held: bool = False  # it says more, but on the word of a stranger's commit


def read_checked_out(
    session: Session, checkout: Checkout, contents: Mapping[str, bytes], *, trusted: bool = False
) -> dict[str, Reading]:
    reader = _Reader(session, checkout, contents)
    readings = {path: reader.read(path) for path in contents}
    with_news = {path: contents[path] for path, reading in readings.items() if reading != Reading() and not trusted}
    for path, origin in provenance(checkout, layout.ROOMS, with_news).items() if with_news else ():
        if origin.unvouched is not None:
            reading = reader.read(path, leaving_out=_strangers_words(session, checkout, path, origin))
            trusted_ids = session.stand_ins.ids(NO_CHECKOUT, path)  # `foxroom trust` has let these in
            is_held = _outcome(reading, trusted_ids) != _outcome(readings[path], trusted_ids)
            readings[path] = reading._replace(is_held=is_held)
    return readings


def read_committed(session: Session, revision: str, contents: Mapping[str, bytes]) -> dict[str, Reading]:
    """Read the files of a commit whose history has been read, so that they hold no drafts."""
    readings = {}
    for path, content in contents.items():
        file = EntityFile(session, path, session.timeline.fold_input(*key_of(path)))
        try:
            lines = file.read(content)
            stand_ins = _stand_ins(session.checkout, [revision], file, lines)
            edits = Edits(file, Names(session, file.room, lambda _: False))
            edits.read(Version(lines, (), lambda _: Author("someone", 0)))
            readings[path] = Reading(stand_ins, problem=next(iter(edits.problems.values()), None))
        except Unreadable as why:
            readings[path] = Reading(problem=str(why))
    return readings


class _Reader:
    def __init__(self, session: Session, checkout: Checkout, contents: Mapping[str, bytes]) -> None:
        self._session, self._checkout, self._contents = session, checkout, contents
        self._branch = Branch(checkout, contents)
        self._stored = {path: history.stored_versions(session, key_of(path)) for path in contents}
        self._stored_contents = history.contents_of(session, (one for each in self._stored.values() for one in each))
        self._files: dict[history.Key, str] = {}  # the first file of each entity that may have no event yet
        for path in (*(source.path for source in session.stand_ins.drafts(checkout.name)), *contents):
            self._files.setdefault(key_of(path), path)

    def read(self, path: str, leaving_out: Collection[Words] = ()) -> Reading:
        file = EntityFile(self._session, path, self._session.timeline.fold_input(*key_of(path)))
        try:
            return self._read(file, file.read(self._contents[path]), leaving_out)
        except Unreadable as why:
            return Reading(problem=str(why))

    def _read(self, file: EntityFile, lines: Lines, leaving_out: Collection[Words]) -> Reading:
        self._require_own_name(file, lines)
        parents = list(filter(None, map(file.read_if_sound, self._branch.at_the_fork(file.path))))
        at_fork = parents[0] if parents else {}
        shown = _without(lines, leaving_out, at_fork)
        if leaving_out and not file.events and "title" not in shown:
            return Reading()
        # Where a line was edited under a tag whose event has not arrived, that event said what the line said before.
        unedited = {name: old for name, old in at_fork.items() if name in shown and old.tag == shown[name].tag}
        stand_ins = _stand_ins(self._checkout, ["HEAD", "MERGE_HEAD"], file, shown | unedited)
        edits = Edits(file, Names(self._session, file.room, lambda entity: (file.room, entity) in self._files))
        versions = [one for one in self._stored[file.path] if one.path == file.path]
        follows_a_removal = bool(versions) and versions[-1].blob is None
        is_refused = history.replay_versions(file, edits, versions, self._stored_contents)
        if (is_refused or follows_a_removal) and file.is_of_other_work(lines):
            raise Unreadable(NAMESAKE)
        # What the default branch has come to say since the fork is no draft either.
        newer = filter(None, map(file.read_if_sound, self._branch.on_the_default_branch(file.path)))
        settled = _words_in(newer) - _words_in(parents) if parents else set()
        version = Version(
            _without(shown, settled, at_fork), parents, self._branch.authors_in(file), self._checkout.name
        )
        drafts = edits.read(version)
        if problem := next(
            (edits.problems[said.words] for said in shown.values() if said.words in edits.problems), None
        ):
            raise Unreadable(problem)
        return Reading([self._session.screened(event, mask=True) for event in stand_ins], drafts)

    def _require_own_name(self, file: EntityFile, lines: Lines) -> None:
        known = self._session.states.get(file.room, file.entity)
        other = known["file"] if known else self._files[file.room, file.entity]
        if other != file.path and os.path.lexists(f"{self._checkout.root}/{other}"):
            raise Unreadable(f"1: its name makes it the {file.form.kind} {file.id}, whose file is {other}; rename it")
        lost = {event.id for event, _ in in_force(file.own_events, file.form.created)[1]}
        if any(said.tag in lost for said in lines.values()):
            raise Unreadable(NAMESAKE)


def _stand_ins(checkout: Checkout, revisions: list[str], file: EntityFile, lines: Lines) -> list[Event]:
    tags = list(dict.fromkeys(said.tag for said in lines.values() if said.tag and file.awaits(said)))
    if not tags or not (file.own_events or "title" in lines):
        return []
    file.events = [event for event in file.events if event.id not in tags]  # another checkout's word for them
    return [file.add_stand_in(tag, lines, known) for tag, known in tags_before(checkout, revisions, file, tags).items()]


def _words_in(versions: Iterable[Lines]) -> set[Words]:
    return {said.words for version in versions for said in version.values()}


def _without(lines: Lines, words: Collection[Words], before: Lines) -> Lines:
    """Return the version as if the lines that say these words had stayed as they were `before`."""
    kept = {name: before.get(name) if said.words in words else said for name, said in lines.items()}
    return {name: said for name, said in kept.items() if said}


def _strangers_words(session: Session, checkout: Checkout, path: str, origin: Provenance) -> set[Words]:
    """Go field by field, since a merge or a rebase makes a version that no trusted commit holds from two that do."""
    file = EntityFile(session, path, session.timeline.fold_input(*key_of(path)))

    def words_in(versions: Sequence[bytes]) -> set[Words]:
        return _words_in(filter(None, map(file.read_if_sound, versions)))

    unvouched = origin.unvouched or b""
    trusted = list(read_blobs(checkout, origin.vouched, LARGEST_DOCUMENT))
    return words_in(conflict_sides(unvouched) or [unvouched]) - words_in(trusted)


def _outcome(reading: Reading, known: Collection[str]) -> object:
    stand_ins = [event.line for event in reading.stand_ins if event.id not in known]
    return stand_ins, [event.id for event in reading.drafts], reading.problem
