"""Passwords and tokens that have no format of their own, and are known by the name, header or option before them."""

import re
from collections.abc import Iterator

from foxroom.core.secret_values import is_code, is_password, is_placeholder, is_random, words_of

Found = tuple[int, int, str]  # where it starts and ends, and what it is

_PASSWORD, _TOKEN = "a password", "a credential"

_PASSWORD_WORDS = {"password", "passwd", "passphrase", "secret", "pgpassword", "dbpassword", "sshpass", "requirepass"}
_SHORT_PASSWORD_WORDS = {"pass", "pwd"}  # alone they mostly mean something else, as in "tests pass: 12/12"
_TOKEN_WORDS = {"token", "apikey", "secretkey", "accesskey", "authtoken", "accesstoken", "credential", "credentials"}
_LAST_TOKEN_WORDS = {"auth", "authorization"}  # only at the end of a name
_SECRET_KEYS = {"api", "access", "secret", "private", "signing", "encryption", "master", "license", "account", "auth"}
_SECRET_KEYS |= {"app", "client", "subscription", "session", "deploy", "service"}
# With one of these words, a name stands for something about a secret, or for a key that is no secret.
_ABOUT_A_SECRET = {"id", "name", "file", "path", "dir", "url", "uri", "arn", "ref", "type", "hash", "digest", "sha"}
_ABOUT_A_SECRET |= {"fingerprint", "prefix", "pattern", "regex", "version", "commit", "branch"}
_NOT_SECRET = {"public", "publishable", "pub", "page", "continuation", "idempotency", "cache", "partition", "gpg"}

_NAME = r"(?i)(?<![\w.-])(?=[\w.-]{0,60}?(?:pass|pwd|secret|token|key|auth|credential|sig))[\w.-]{1,80}+"
_SEPARATOR = r"""(?x)
    ["']?\s{1,40}value:[ ]{1,3}                              # a name and a value on two lines, as in Kubernetes
    | :[ ]?(?:str|string|String|&str)[ ]?=[ ]?               # a declaration with a type
    | [\\"'`*\]]{0,3}[ \t]{0,40}(?:=>|:=|=(?!=)|:(?!:)|\uff1a)(?:\*\*(?=[ ]))?[ \t]{0,40}
    | >(?=[^<\s]{1,200}</)                                   # an XML element
    | (?P<spoken>`?[ ](?:is[ ]|is:[ ])?)                     # a sentence, an option, or a file such as .netrc
"""
_BARE_CHARACTER = r"""(?:(?![;&,][\w ]{1,30}=|\\[nr"]|</)[^\s"'`])"""  # up to the next setting, line or element
# A value is judged by its start, so that a long text with no spaces is not read to its end from each name in it.
_JUDGED = 80
_VALUE = rf"""(?x)
    \\?(?P<quote>["'`])(?P<quoted>(?:(?!\\?(?P=quote))(?:\\.|.)){{1,{_JUDGED}}}+)(?=\\?(?P=quote))
    | \\?["'`]?(?P<bare>{_BARE_CHARACTER}{{1,{_JUDGED}}}+)
"""
_HYPHENATED_WORD = r"[A-Za-z0-9]{1,8}-(?:[a-z]+|[0-9]+)"  # as in "secret: k8s-managed" or "secret: issue-1234"
_TERM = r"[A-Za-z0-9]{1,8}-[A-Za-z0-9]+"  # as in "the password is AES256-GCM encrypted"
_CLOSING_PUNCTUATION = ".,;:)]}"

# Places that hold nothing but a password, which is the pattern's last group.
_ARGUMENT = r"""["']?([^\s"'`]{1,200}+)"""
_PASSWORD_PLACES = (
    ("://", "a password in a URL", r"://[^\s/:@]{0,100}+:([^\s/\"`]{1,200})@"),
    ("@tcp(", "a password in a URL", r"(?<![\w-])[\w-]{1,40}+:([^\s\"'`]{1,100})@tcp\("),
    ("curl", _PASSWORD, r"""\s(?:-u ?|--(?:proxy-)?user[ =])["']?[^\s:"']{0,100}+:([^\s"'`]{1,200}+)"""),
    ("mysql", _PASSWORD, r"mysql\w{0,8} [^\n|;]{0,200}?(?<= )-p" + _ARGUMENT),
    ("sshpass", _PASSWORD, r"sshpass -p ?" + _ARGUMENT),
    (" login ", _PASSWORD, r"(?:docker|podman|az|oc) login [^\n|;]{0,200}?(?<= )-p " + _ARGUMENT),
    ("redis-cli", _PASSWORD, r"redis-cli [^\n|;]{0,200}?(?<= )-a " + _ARGUMENT),
    ("identified by", _PASSWORD, r"(?i)identified by '([^'\n]{1,200})'"),
)


def credentials_in(text: str) -> Iterator[Found]:
    lower = text.lower()
    for cue, what, pattern in _PASSWORD_PLACES:
        for match in re.finditer(pattern, text) if cue in lower else ():
            if is_password(match[1], is_literal=True):
                yield *match.span(1), what
    if "://" in text:
        yield from _random_values(r"(?:://(?=[\w-]{20,200}+[:@])|[?&](?:sig|X-Amz-Signature)=)([\w%+=-]{20,}+)", text)
    if "bearer" in lower or "authorization" in lower:
        yield from _authorizations(text)
    if "cookie" in lower:
        for header in re.finditer(r"""(?i)(?:cookie\\?["']?:|--cookie) ?\\?["']?([^\n"'`]++)""", text):
            yield from _random_values(r"=([^\s;]{16,}+)", text, *header.span(1))
    yield from _named_values(text)


def _random_values(pattern: str, text: str, *span: int) -> Iterator[Found]:
    for match in re.compile(pattern).finditer(text, *span):
        if is_random(match[1]) and not is_placeholder(match[1]):
            yield *match.span(1), _TOKEN


def _authorizations(text: str) -> Iterator[Found]:
    header = r"""authorization[\\"'\]]{0,3}[ ]?[:=,][ ]{0,3}\\?["']?"""
    yield from _random_values(rf"(?i)(?:bearer|{header}\w{{3,10}}) ([\w.~+/=:-]{{8,}}+)(?![(\[])", text)
    # Base64 of a short name and password need not look random, but it never looks like one word.
    for match in re.finditer(rf"(?i){header}basic ((?:[a-z0-9+/=]{{4}}){{2,}}+)(?![\w-])", text):
        if len(words_of(match[1])) > 2:
            yield *match.span(1), _TOKEN


def _named_values(text: str) -> Iterator[Found]:
    """Yield what is assigned to a name such as DB_PASSWORD or apiKey, in any common syntax."""
    position = 0
    for name in re.finditer(_NAME, text, re.ASCII):
        if name.start() >= position and (found := _secret_after(name, text)):
            position = found[1]
            yield found


def _secret_after(name: re.Match[str], text: str) -> Found | None:
    separator = re.compile(_SEPARATOR).match(text, name.end())
    if not separator or name[0].endswith("."):
        return None
    is_tight = separator[0] == "="
    before = text[name.start() - 1 : name.start()]
    word_before = re.search(r"(\w+) \Z", text[max(0, name.start() - _JUDGED) : name.start()])
    whole_name = f"{word_before[1]}_key" if word_before and name[0].lower() == "key" else name[0]  # as in "API key"
    what = _kind_of(whole_name, is_tight, is_in_url=is_tight and before in ("?", "&"))
    match = what and re.compile(_VALUE).match(text, separator.end())
    if not what or not match:
        return None
    part = "quoted" if match["quote"] else "bare"
    value = match["quoted"] or match["bare"].rstrip(_CLOSING_PUNCTUATION)
    start = match.start(part)
    is_setting = is_tight and (name[0].isupper() or before in (";", "?", "&"))  # in an .env file or a connection string
    is_literal = is_setting or match["quote"] in ('"', "'")
    if (" " in value and not is_setting) or (not is_literal and is_code(value)):
        return None
    if separator["spoken"]:
        is_secret = _is_spoken_secret(name[0], separator[0], what, value)
    elif what == _PASSWORD and (is_literal or not re.fullmatch(_HYPHENATED_WORD, value)):
        is_secret = is_password(value, is_literal=is_literal or _is_yaml_line(name, match))
    else:
        is_secret = is_random(value) and not is_placeholder(value)
    if not is_secret:
        return None
    if part == "bare" and (whole := re.compile(f"{_BARE_CHARACTER}++").match(text, start)):
        value = whole[0].rstrip(_CLOSING_PUNCTUATION)
    return start, start + len(value), what


def _is_yaml_line(name: re.Match[str], value: re.Match[str]) -> bool:
    """Say whether a name, a colon and a word in lower case fill a line, and so are no sentence and no declaration."""
    text = name.string
    before = text[max(0, name.start() - _JUDGED) : name.start()].rpartition("\n")[2]
    after = text[value.end() : value.end() + 1]
    has_colon = text.startswith(": ", name.end())
    is_alone = not before.strip(" -") and after in ("", "\r", "\n")
    return is_alone and has_colon and not name[0].istitle() and value[0].islower() and value[0][-1].isalnum()


def _is_spoken_secret(name: str, separator: str, what: str, value: str) -> bool:
    """Say whether a value that follows a name in a sentence is a secret.

    With no `=` or `:` before it, the value may be a sentence's next word, such as a commit's id.
    """
    is_option = name.startswith("--") or name.isupper()
    if not is_option and re.fullmatch(r"[0-9a-f]{7,15}|[0-9a-f]{40}", value):
        return False
    is_introduced = is_option or ("is" in separator and "pass" in name.lower())
    if what == _PASSWORD and is_introduced and not re.fullmatch(_HYPHENATED_WORD if is_option else _TERM, value):
        return is_password(value, is_literal=False)
    return is_random(value) and not is_placeholder(value)


def _kind_of(name: str, is_tight: bool, *, is_in_url: bool) -> str | None:
    """Return what a value of this name would be, or None if it would be no secret.

    `is_tight` says that a bare `=` follows.
    """
    words = [word for word in words_of(name) if not word.isdigit()]
    if not words or words[-1] in _ABOUT_A_SECRET or _NOT_SECRET.intersection(words):
        return None
    last, is_compound = words[-1], len(words) > 1
    if last in _PASSWORD_WORDS or words[-2:] == ["secret", "key"]:
        return _PASSWORD
    if last in _SHORT_PASSWORD_WORDS and (is_compound or is_tight):
        return _PASSWORD
    if last in _LAST_TOKEN_WORDS or (_TOKEN_WORDS | _PASSWORD_WORDS).intersection(words):
        return _TOKEN
    if "key" in words and (_SECRET_KEYS.intersection(words) or is_in_url or (is_compound and name.isupper())):
        return _TOKEN
    return None
