"""Turning the edges between records into tasks' dependencies and parents.

An edge that could hold a task for ever, as it leads nowhere or in a circle, is only listed among what the task is
related to. One that leads nowhere is also kept as `dangling`, for the import that brings its target.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress

from foxroom.core.text import in_brief, to_json
from foxroom.features.imports.earlier import Earlier
from foxroom.features.imports.records import DEPENDS_ON, PARENT, Edge, Key, Problem, Record
from foxroom.features.imports.versions import Values

_WORDS = {DEPENDS_ON: ("depends on", "blocks"), PARENT: ("child of", "parent of")}  # forwards, and in reverse


class _Links:
    def __init__(self) -> None:
        self.targets: dict[str, list[str]] = {DEPENDS_ON: [], PARENT: []}
        self.related: list[str] = []
        self.dangling: list[Edge] = []

    def values(self) -> Values:
        related = [*self.related, *(f"{_reads(edge)} (missing)" for edge in self.dangling)]
        return {
            DEPENDS_ON: tuple(self.targets[DEPENDS_ON]),
            PARENT: next(iter(self.targets[PARENT]), None),
            "related": tuple(dict.fromkeys(related)),
            "dangling": tuple(
                dict.fromkeys(to_json([edge.field, *edge.target, edge.old_id]) for edge in self.dangling)
            ),
        }


class Linker:
    def __init__(self, records: Mapping[str, Record], earlier: Mapping[str, Earlier], problems: list[Problem]) -> None:
        self._records, self._earlier, self._problems = records, earlier, problems
        self._links: dict[str, _Links] = defaultdict(_Links)
        self._tasks = {known.key: task for task, known in earlier.items()}
        self._tasks |= {
            record.key: task for task, record in sorted(records.items(), key=lambda one: not one[1].retired)
        }

    def links(self) -> dict[str, Values]:
        """Return the links for the task of each record, and for each earlier task whose links change."""
        for task, known in self._earlier.items():
            self._inherit(task, known.said)
        for reverse in (False, True):  # a record's own word on its parent counts first
            for task, record in self._records.items():
                for edge in record.edges:
                    if edge.reverse == reverse:
                        self._follow(task, edge)
        for field in _WORDS:
            self._break_cycles(field)
        values = {task: self._links[task].values() for task in self._records}
        for task, known in self._earlier.items():
            if task not in values and not (links := self._links[task].values()).items() <= known.said.items():
                values[task] = links
        return values

    def _inherit(self, task: str, said: Values) -> None:
        """Keep the links of earlier tasks that this file says nothing of."""
        kept = self._records[task].unexported if task in self._records else tuple(_WORDS)
        links, dangling = self._links[task], list(_dangling_in(said))
        for field in kept:
            links.targets[field] = list(said[field]) if field == DEPENDS_ON else [said[field]] if said[field] else []
        if len(kept) == len(_WORDS):
            links.related = [text for text in said["related"] if not text.endswith(" (missing)")]
        for edge in dangling:
            if edge.field and edge.field in kept and (target := self._tasks.get(edge.target)):
                self._join(task, edge.field, target)
            elif edge.field in kept:
                links.dangling.append(edge)

    def _follow(self, task: str, edge: Edge) -> None:
        links, target = self._links[task], self._tasks.get(edge.target)
        if target is None:
            message = f"{_reads(edge)} (in neither the import nor the room); only listed as related"
            self._report(task, "dangling_edge", message, edge.place)
        if edge.field and target:
            start, end = (target, task) if edge.reverse else (task, target)
            self._join(start, edge.field, end)
        elif edge.field and not edge.reverse:
            links.dangling.append(edge._replace(word=""))
        if edge.word or not (edge.field and (target or not edge.reverse)):
            links.related.append(_reads(edge))

    def _join(self, task: str, field: str, target: str) -> None:
        targets = self._links[task].targets[field]
        if target in targets:
            return
        if field == PARENT and targets:
            self._set_aside(task, field, target, "second_parent", f"it has a second parent, {self._name(target)}")
        else:
            targets.append(target)

    def _break_cycles(self, field: str) -> None:
        """Drop the edges that close a cycle.

        It searches depth first, without recursion: a chain may be thousands long. Earlier tasks keep their edges if
        they can.
        """
        seen: set[str] = set()
        for root in [*(task for task in self._earlier if task not in self._records), *self._records]:
            path = {} if root in seen else {root: iter(self._links[root].targets[field][:])}
            while path:
                task = next(reversed(path))
                if (target := next(path[task], None)) is None:
                    seen.add(path.popitem()[0])
                elif target in path:
                    self._links[task].targets[field].remove(target)
                    ring = [task, *list(path)[list(path).index(target) :]]
                    names = in_brief(" → ".join(map(self._name, ring)).split(" "), 19)
                    self._set_aside(task, field, target, "cycle", f"{_WORDS[field][0]} itself: {names}")
                elif target not in seen:
                    path[target] = iter(self._links[target].targets[field][:])

    def _set_aside(self, task: str, field: str, target: str, code: str, why: str) -> None:
        self._links[task].related.append(f"{_WORDS[field][0]} {self._name(target)}")
        self._report(task, code, f"{why}; the edge to {self._name(target)} is only listed as related")

    def _name(self, task: str) -> str:
        known = self._records.get(task) or self._earlier.get(task)
        return known.old_id if known else task

    def _report(self, task: str, code: str, message: str, place: str | None = None) -> None:
        place = place or (self._records[task].place if task in self._records else f"task {task}")
        self._problems.append(Problem(code, place, self._name(task), message))


def _reads(edge: Edge) -> str:
    if edge.word:
        return f"{edge.word} {edge.old_id}" if not edge.reverse else f"{edge.old_id} {edge.word} this"
    return f"{_WORDS[edge.field or DEPENDS_ON][edge.reverse]} {edge.old_id}"


def _dangling_in(said: Values) -> Iterator[Edge]:
    for text in said["dangling"]:
        with suppress(ValueError, TypeError):  # any program may have written the event
            field, scope, id, old_id = map(str, json.loads(text))
            yield Edge(field, Key(scope, id), old_id)
