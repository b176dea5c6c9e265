"""The snapshot of the public surface in surface/*.txt. `make surface` runs this, to add what is new."""

import sys
from pathlib import Path

from sandboxes import scratch_sandbox
from surface import AREAS, REQUIRED, look_at

FOLDER = Path(__file__).parent / "surface"
_HEADING = "# Promised for good. `make surface` adds to this file. See docs/guide/install.md.\n"


def read(area):
    things, file = {}, FOLDER / f"{area}.txt"
    for line in file.read_text().splitlines()[1:] if file.exists() else ():
        if line.startswith(" "):
            things[next(reversed(things))].add(line.strip())
        else:
            things[line] = set()
    return things


def breaks(promised, present):
    """A sentence for each thing that a caller may have relied on, and can no longer."""
    for thing, facts in sorted(promised.items()):
        if thing not in present:
            yield f"{thing}: is gone"
            continue
        required = {fact.removesuffix(REQUIRED) for fact in present[thing] if fact.endswith(REQUIRED)}
        for fact in sorted(required):
            if fact in facts or fact + REQUIRED not in facts:
                yield f"{thing}: `{fact}` has become required"
        for fact in sorted({fact.removesuffix(REQUIRED) for fact in facts} - present[thing] - required):
            yield f"{thing}: `{fact}` no longer holds"


def joined(promised, present):
    return {thing: promised.get(thing, set()) | present.get(thing, set()) for thing in promised.keys() | present}


def write(area, things):
    lines = (line for thing in sorted(things) for line in (thing, *(f"  {fact}" for fact in sorted(things[thing]))))
    FOLDER.mkdir(exist_ok=True)
    (FOLDER / f"{area}.txt").write_text(_HEADING + "".join(f"{line}\n" for line in lines))


def main():
    with scratch_sandbox() as sandbox:
        both = {area: (read(area), look_at(area, sandbox)) for area in AREAS}
    if broken := [line for promised, present in both.values() for line in breaks(promised, present)]:
        sys.exit("\n".join([*broken, "Nothing was written. Bring these back first."]))
    for area, (promised, present) in both.items():
        write(area, joined(promised, present))


if __name__ == "__main__":
    main()
