"""Recognising keys, tokens and passwords. History is permanent and gets pushed, so they are kept out of it.

Every new event is screened, so a pattern is compiled only for a text that holds one of its cues. No pattern goes over
the same characters more than a fixed number of times, so the time taken is in proportion to the text.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from foxroom.core.errors import Refused

MASK = "[secret]"


class Secret(NamedTuple):
    start: int
    end: int
    what: str  # such as "a GitHub token"


_BETWEEN_LINES = r"""(?:\\{1,2}[rn]|[\s>"',#*]|\+(?=\s)){0,80}+"""  # also in a string literal, a quote or a comment
_PRIVATE_KEY = (
    rf"-----BEGIN [A-Z0-9 ]{{0,20}}PRIVATE KEY(?: BLOCK)?-----"
    rf"(?:{_BETWEEN_LINES}(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{{1,80}}+){{0,3}}"
    rf"(?:{_BETWEEN_LINES}[A-Za-z0-9+/=]{{16,}}+)++"  # a header with no key after it is only talk about keys
    rf"(?:(?:{_BETWEEN_LINES}[A-Za-z0-9+/=]{{1,15}}+){{0,2}}{_BETWEEN_LINES}-----END [A-Z0-9 ]{{1,40}}-----)?"
)

# Secrets that their own spelling gives away: what each is, the cues of which it has one, and its pattern.
_FORMATS = (
    ("a private key", ("PRIVATE KEY",), _PRIVATE_KEY),
    ("a private key", ("AGE-SECRET-KEY-",), r"AGE-SECRET-KEY-1[0-9A-Z]{50,}"),
    ("an AWS access key", ("AKIA", "ASIA"), r"(?<![A-Za-z0-9])A[KS]IA[0-9A-Z]{16}(?![A-Za-z0-9])"),
    ("a GitHub token", ("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), r"gh[pousr]_[A-Za-z0-9]{30,}"),
    ("a GitHub token", ("github_pat_",), r"github_pat_[A-Za-z0-9]{20}\w{10,}"),
    ("a GitLab token", ("glpat-", "gldt-", "glrt-", "glptt-"), r"gl(?:pat|dt|rt|ptt)-[\w-]{20,}(?:\.\w+){0,2}"),
    ("a Slack token", ("xox", "xapp-"), r"(?:xox[abceprs]|xapp)-\d[\w-]{15,}"),
    ("a webhook's key", ("hooks.slack.com/",), r"hooks\.slack\.com/services/\w{1,20}/\w{1,20}/\w{16,}"),
    ("a webhook's key", ("/api/webhooks/",), r"discord(?:app)?\.com/api/webhooks/\d{1,25}/[\w-]{40,}"),
    ("a Foxroom token", ("fox_",), r"fox_[0-9a-f]{48}"),
    ("an API key", ("sk-",), r"(?<![\w-])sk-(?=[\w-]{0,80}[A-Z0-9])[\w-]{0,80}[A-Za-z0-9]{20}[\w-]*"),
    ("an API key", ("sk-ant-", "sk-proj-"), r"sk-(?:ant|proj)-(?=[\w-]{6,40}[A-Z0-9])[\w-]{20,}"),
    ("an API key", ("k_live_", "k_test_", "whsec_"), r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}"),
    ("an API key", ("AIza", "GOCSPX-", "ya29."), r"(?:AIza[\w-]{10}|GOCSPX-|ya29\.)[\w-]{25,}"),
    ("an API key", ("SG.",), r"SG\.[\w-]{22}\.[\w-]{40,}"),
    ("an API key", ("gsk_", "xai-", "pplx-", "lin_api_"), r"(?:gsk_|xai-|pplx-|lin_api_)[A-Za-z0-9]{40,}"),
    ("an API key", ("dop_v1_", "shpat_", "dapi"), r"(?:dop_v1_|shpat_|dapi)[0-9a-f]{32,}"),
    ("a Vault token", ("hvs.",), r"hvs\.[\w-]{24,}"),
    ("a registry token", ("npm_", "hf_"), r"(?:npm_[A-Za-z0-9]{2}|hf_)[A-Za-z0-9]{34,}"),
    ("a registry token", ("pypi-Ag", "dckr_pat_"), r"(?:pypi-Ag[\w-]{15}|dckr_pat_)[\w-]{25,}"),
    ("a JSON web token", (".eyJ",), r"(?<![\w.-])eyJ[\w-]{10,}+\.eyJ[\w-]{10,}+\.[\w-]{10,}"),
)
# Other secrets are known by what stands before them. That has one of these cues, in either case.
_CREDENTIAL_CUES = (
    *("pass", "pwd", "secret", "token", "key", "auth", "credential", "bearer", "cookie", "sig", "identified by"),
    *("://", "@tcp(", " -u", " --user", " -p", " -a"),
)
_SHORTEST, _LONGEST_WORD = 6, 15


def find(text: str) -> list[Secret]:
    """Return the parts of a text that look like secrets, in order. None overlaps another."""
    if all(_is_plain_word(word) for word in text.split()):
        return []
    found: list[Secret] = []
    for secret in sorted(_candidates(text), key=lambda secret: secret.start):
        if found and secret.start < found[-1].end:
            found[-1] = found[-1]._replace(end=max(secret.end, found[-1].end))
        else:
            found.append(secret)
    return found


def mask(text: str) -> str:
    """Return the text with `MASK` in place of each secret."""
    pieces, position = [], 0
    for secret in find(text):
        pieces += [text[position : secret.start], MASK]
        position = secret.end
    return "".join(pieces) + text[position:]


def refuse_secrets(text: str, name: str = "text") -> None:
    if found := find(text):
        line = text.count("\n", 0, found[0].start) + 1
        raise Refused(
            "secret",
            f"Line {line} of the {name} seems to hold {found[0].what}, so nothing was stored.",
            "Rooms are kept for good: say where the secret is instead. If it is none, add --allow-secret.",
        )


def texts_in(value: object) -> Iterator[str]:
    """Yield every string in a value that came from JSON, however deep it lies."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | tuple):
        for item in value:
            yield from texts_in(item)
    elif isinstance(value, Mapping):
        for item in value.values():
            yield from texts_in(item)


def replace_texts(value: object, replacements: Mapping[str, str]) -> Any:
    """Return a copy of a value that came from JSON, in which whole strings are replaced."""
    if isinstance(value, str):
        return replacements.get(value, value)
    if isinstance(value, list | tuple):
        items = [replace_texts(item, replacements) for item in value]
        return tuple(items) if isinstance(value, tuple) else items
    if isinstance(value, Mapping):
        return {name: replace_texts(item, replacements) for name, item in value.items()}
    return value


def _is_plain_word(word: str) -> bool:
    letters = word.rstrip(".,;!?)")
    return len(word) < _SHORTEST or (letters.isalpha() and len(letters) <= _LONGEST_WORD)


def _candidates(text: str) -> Iterator[Secret]:
    for what, cues, pattern in _FORMATS:
        if any(cue in text for cue in cues):
            for match in re.finditer(pattern, text, re.ASCII):
                if not match[0].lower().endswith("x" * 12):  # as manuals spell a key
                    yield Secret(match.start(), match.end(), what)
    lower = text.lower()
    if any(cue in lower for cue in _CREDENTIAL_CUES):
        from foxroom.core.credentials import credentials_in

        for start, end, what in credentials_in(text):
            yield Secret(start, end, what)
