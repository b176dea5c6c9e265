"""Ids of events: 60 random bits in twelve characters that are hard to misread."""

import os
from collections.abc import Iterator

ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz"
LENGTH = 12
_TELLING = 5  # a shorter start is near too many ids


def random_id() -> str:
    return _spell(os.urandom(LENGTH))


def derived_id(*cause: str) -> str:
    """Derive an id from a cause. Every machine that sees the same cause gets the same id."""
    from hashlib import sha256

    return _spell(sha256("\0".join(cause).encode()).digest()[:LENGTH])


def is_id(text: str) -> bool:
    """Say whether a word is safe as an id.

    Other programs choose ids too, and an id ends up in file names and commands.
    """
    bare = text.replace("-", "").replace("_", "")
    return len(text) <= 64 and text.isascii() and bare.isalnum() and text[0] != "-"


def is_own(text: str) -> bool:
    """Say whether it looks like an id that Foxroom made, and not like a name that a person chose."""
    return len(text) == LENGTH and not text.strip(ALPHABET)


def meant_by(mistyped: str) -> Iterator[str]:
    """Yield the starts of ids that are one slip away, and then ever shorter starts of it."""
    if not is_id(word := mistyped.lower()) or len(word) < _TELLING:
        return
    yield word
    for place in range(len(word)):
        before, after = word[:place], word[place + 1 :]
        yield before + after[:1] + word[place] + after[1:]
        yield from (before + letter + rest for letter in ALPHABET for rest in (after, word[place:]))
        if len(word) > _TELLING:
            yield before + after
    yield from (word[:length] for length in range(len(word) - 2, _TELLING, -1))


def _spell(data: bytes) -> str:
    return "".join(ALPHABET[byte % 32] for byte in data)
