"""Recognising keys and tokens. History is permanent and gets pushed, so they are kept out of it."""

import re

from foxroom.core.errors import Refused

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


def refuse_secrets(*texts: str | None) -> None:
    for text in filter(None, texts):
        if found := _first_secret(text):
            raise Refused(
                "secret",
                f"Line {found[0]} of the text seems to hold {found[1]}, so nothing was stored.",
                "Rooms are kept for good: say where the secret is instead. If it is none, add --allow-secret.",
            )


def seems_secret(text: str) -> bool:
    return _first_secret(text) is not None


def _first_secret(text: str) -> tuple[int, str] | None:
    """Its line, and what it seems to be."""
    if "PRIVATE KEY" in text or any(len(word) >= _SHORTEST for word in text.split()):
        for what, sign in _SIGNS.items():
            if found := re.search(sign, text):
                return text.count("\n", 0, found.start()) + 1, what
    return None
