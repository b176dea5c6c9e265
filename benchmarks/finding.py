"""The CPU time of `status` and `search` in the large room, against the small one, and the time of an export."""

from functools import partial

from history import growth
from measuring import Row, wall_ms
from scene import ABSENT_WORD, COMMON_WORD, LARGE, RARE_WORD, SMALL, Scene

from foxroom.store import layout

_GROWTH = f"{LARGE:,} events against {SMALL}"


def first_search(scene: Scene) -> tuple[float, str]:
    index = scene.large.state_folder / layout.SEARCH_INDEX
    index.unlink(missing_ok=True)
    seconds = wall_ms(scene.large, ["foxroom", "search", "dev", RARE_WORD]) / 1000
    return seconds, f"it builds an index of {index.stat().st_size / 1e6:.0f} MB"


def html_export(scene: Scene) -> tuple[float, str]:
    page = scene.sandbox.root / "export.html"
    seconds = wall_ms(scene.large, ["foxroom", "export", "dev", "--html", "--output", str(page)]) / 1000
    return seconds, f"it writes {page.stat().st_size / 1e6:.0f} MB"


ROWS = [
    Row(f"`status`, {_GROWTH}", 1.5, "{:.2f}x", partial(growth, ["foxroom", "status", "dev"])),
    Row(f"the first `search` of {LARGE:,} events", 30, "{:.1f} s", first_search),
    Row(f"`export --html` of {LARGE:,} events", 30, "{:.1f} s", html_export),
    *(
        Row(f"`search` for {what}, {_GROWTH}", 1.5, "{:.2f}x", partial(growth, ["foxroom", "search", "dev", word]))
        for what, word in (("a common word", COMMON_WORD), ("a rare word", RARE_WORD), ("an absent word", ABSENT_WORD))
    ),
]
