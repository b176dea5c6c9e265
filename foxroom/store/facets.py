"""Narrowing a query of the index to the entities that have some facets, such as a label."""

from collections.abc import Sequence

Facets = Sequence[Sequence[str]]  # an entity must have one of each group


def having_clause(table: str, having: Facets) -> tuple[str, list[str]]:
    """Return a condition on the entities of a table, and its values."""
    has = (
        f" AND EXISTS (SELECT 1 FROM facets WHERE room = {table}.room AND entity = {table}.entity AND facet IN ({{}}))"
    )
    return "".join(has.format(",".join("?" * len(group))) for group in having), [f for group in having for f in group]
