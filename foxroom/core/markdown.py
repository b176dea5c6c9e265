"""Users' text inside Markdown, where it must stay text."""

import re
from itertools import count, groupby

from foxroom.core.text import one_line

# A word that means nothing to Markdown, GitHub or GitLab: no markup, link, mention, reference or emoji code.
_HARMLESS = re.compile(r"""[("']*[^\W_]+(?:['\u2019,-][^\W_]+)*[)"'.,;:?!…]*|[-\u2013\u2014↵→…]""")
_LINKED = re.compile(r"-\d|[0-9a-fA-F]{7}")  # such as GH-12, a ticket or a commit
_LONGEST_CODE = 3000  # too short to need a fence of over 80 backticks, which GitHub takes for text


def code(text: str) -> str:
    """Spell a text as a code span, the one construct in which no host interprets anything."""
    line = one_line(text)
    return " ".join(_span(line[start : start + _LONGEST_CODE]) for start in range(0, len(line) or 1, _LONGEST_CODE))


def inline(text: str) -> str:
    """Spell a user's text for Markdown.

    Plain words stay plain, and the rest become code. It must follow some text of ours on its line.
    """
    runs = groupby(one_line(text).split(), key=_is_harmless)
    return " ".join(" ".join(words) if harmless else code(" ".join(words)) for harmless, words in runs)


def _is_harmless(word: str) -> bool:
    return _HARMLESS.fullmatch(word) is not None and not _LINKED.search(word)


def _span(line: str) -> str:
    taken = set(map(len, re.findall("`+", line)))
    fence = "`" * next(length for length in count(1) if length not in taken)
    pad = " " if line.startswith("`") or line.endswith("`") or not line else ""
    return f"{fence}{pad}{line}{pad}{fence}"
