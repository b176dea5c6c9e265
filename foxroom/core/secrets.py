"""Recognising keys and tokens. History is permanent and gets pushed, so they are kept out of it."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from foxroom.core.errors import Refused

MASK = "[secret]"
_SHORTEST = 16  # characters without a space; ordinary prose is passed without compiling a pattern
# Every repeat has a bound, so that the time taken is in proportion to the text.
_SIGNS = {
    "a private key": r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY",
    "an AWS access key": r"\b(?:AKIA|ASIA)[0-9A-Z]{16}\b",
    "a GitHub token": r"\b(?:gh[pousr]_[A-Za-z0-9]{30}|github_pat_\w{30})",
    "a GitLab token": r"\bgl(?:pat|dt|rt|ptt)-[\w-]{20}",
    "a Slack token": r"\bxox[abeprs]-[\w-]{16}|hooks\.slack\.com/services/\w{1,20}/\w{1,20}/\w{16}",
    "an API key": (
        r"(?<![\w-])(?:sk-(?:ant-|proj-)[\w-]{20}|sk-(?=[\w-]{0,80}[A-Z0-9])[\w-]{0,80}[A-Za-z0-9]{20}"
        r"|[sr]k_live_\w{16}|AIza[\w-]{35})"
    ),
    "a registry token": r"\b(?:npm_[A-Za-z0-9]{36}|pypi-Ag[\w-]{40}|hf_[A-Za-z0-9]{34})",
    "a JSON web token": r"(?<![\w-])eyJ[\w-]{10,4000}\.eyJ[\w-]{10,16000}\.[\w-]{10}",
    "a password in a URL": (
        r"://[^\s/:@]{0,100}:(?![$<{*\[]|%[(s]|(?i:(?:my|your)?_?pass\w{0,8}|postgres|x{8,40})@)[^\s/@]{8,200}@"
    ),
    "a credential": (
        r"(?i:(?:secret|token|password|passwd|(?:api|access|secret|private)[_-]?key)[\"']? {0,3}[:=] {0,3}[\"']?"
        r"|bearer )(?![\w.]{1,80}[(\[])"  # not a call or a look-up in code
        r"(?=[A-Za-z_+/=-]{0,80}\d)(?=[\d_+/=-]{0,80}[A-Za-z])[\w+/=-]{0,80}[A-Za-z0-9+]{16}"
    ),
}


class Secret(NamedTuple):
    start: int
    end: int
    what: str  # such as "a GitHub token"


def find(text: str) -> list[Secret]:
    """The parts of a text that look like secrets, in order."""
    if "PRIVATE KEY" not in text and all(len(word) < _SHORTEST for word in text.split()):
        return []
    found: list[Secret] = []
    for what, sign in _SIGNS.items():
        for match in re.finditer(f"(?:{sign})\\S*", text):
            if all(match.end() <= other.start or other.end <= match.start() for other in found):
                found.append(Secret(match.start(), match.end(), what))
    return sorted(found)


def mask(text: str) -> str:
    """The text with `MASK` in place of each secret."""
    for secret in reversed(find(text)):
        text = text[: secret.start] + MASK + text[secret.end :]
    return text


def refuse_secrets(text: str, name: str = "text") -> None:
    if found := find(text):
        line = text.count("\n", 0, found[0].start) + 1
        raise Refused(
            "secret",
            f"Line {line} of the {name} seems to hold {found[0].what}, so nothing was stored.",
            "Rooms are kept for good: say where the secret is instead. If it is none, add --allow-secret.",
        )


def seems_secret(text: str) -> bool:
    return bool(find(text))


def texts_in(value: object) -> Iterator[str]:
    """Every string in a value that came from JSON, however deep it lies."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | tuple):
        for item in value:
            yield from texts_in(item)
    elif isinstance(value, Mapping):
        for item in value.values():
            yield from texts_in(item)


def replace_texts(value: object, replacements: Mapping[str, str]) -> Any:
    if isinstance(value, str):
        return replacements.get(value, value)
    if isinstance(value, list | tuple):
        return [replace_texts(item, replacements) for item in value]
    if isinstance(value, Mapping):
        return {name: replace_texts(item, replacements) for name, item in value.items()}
    return value
