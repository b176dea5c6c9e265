"""Reviews, which need a repository but no checkout."""

import os
import warnings
from collections.abc import Callable

from foxroom.core.errors import FoxroomError
from foxroom.features.folds import RULES
from foxroom.features.refresh import OBSERVER
from foxroom.features.review import page_report as pages
from foxroom.features.review import report as reports
from foxroom.features.review.report import Review
from foxroom.git.checkout import find_checkout
from foxroom.store.store import Store


def review(
    path: str | os.PathLike[str] = ".",
    revisions: str | None = None,
    *,
    on_warning: Callable[[str], None] = warnings.warn,
) -> Review:
    """Return what `BASE..HEAD` adds to the rooms; by default, HEAD against the default branch.

    `path` may be a bare clone.
    """
    return reports.review(Store(find_checkout(os.fspath(path), bare=True), RULES, OBSERVER, on_warning), revisions)


def review_page(found: Review) -> str:
    """Return Markdown that fits one pull-request comment, and in which users' text stays text."""
    return pages.review_page(found)


def check_review(found: Review) -> None:
    """Raise if the range alters or deletes timeline lines, or adds invalid ones."""
    if found.faults:
        raise FoxroomError(
            "timeline_altered",
            "\n  ".join(["Timelines may only gain valid lines, but:", *found.faults]),
            f"Put old files back (git checkout {found.base[:12]} -- FILE) and mend new ones. "
            "To hide a text: foxroom redact ID",
        )
