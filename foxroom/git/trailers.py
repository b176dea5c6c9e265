"""Trailers of commit messages."""

import re

from foxroom.core.ids import ALPHABET, LENGTH

_SHORTEST_PREFIX = 4


def trailer_ids(message: str, key: str) -> list[str]:
    """Return the ids after `key:` on any line, indented too: git's own parser finds none in a squashed message.

    Several ids are parted by commas. After a mere space only a whole id counts, since the rest may be prose.
    """
    found: list[str] = []
    for value in re.findall(rf"(?im)^[ \t]*(?:[*-][ \t]+)?{re.escape(key)}[ \t]*:(.*)$", message):
        for item in value.split(","):
            words = re.findall(r"#\d{1,11}(?![\w-])|[\w-]+(?:\.\d+)*", item, re.ASCII)
            found += [word for word in words[:1] if len(word) >= _SHORTEST_PREFIX or _is_short_old_id(word)]
            found += [word for word in words[1:] if _is_whole_id(word)]
    return list(dict.fromkeys(found))


def _is_short_old_id(word: str) -> bool:
    """Say whether a word is another tracker's id, such as `x-4` or `#12`. None of our ids starts like that."""
    return word[-1].isdigit() and (word[0] == "#" or "-" in word)


def _is_whole_id(word: str) -> bool:
    """Say whether a word is a whole id of ours. One id in a hundred has no digit."""
    return len(word) == LENGTH and (not word.isalpha() or set(word) <= set(ALPHABET))
