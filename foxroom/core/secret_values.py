"""Telling a real password or token from the placeholders, code and ordinary words that stand in the same places."""

import re

_SHORTEST_PASSWORD, _SHORTEST_PLAIN_PASSWORD, _LONGEST_WORD = 6, 8, 15

# A value is a placeholder if it has any of these words, or none but those of the second set.
_PLACEHOLDER_WORDS = {"your", "example", "placeholder", "dummy", "fake", "redacted", "changeme", "change", "replace"}
_PLACEHOLDER_WORDS |= {"here", "sample", "todo", "insert"}
_GENERIC_WORDS = {
    *("my", "the", "client", "a", "some", "new", "old", "test", "dev", "db", "user", "admin", "root", "not", "set"),
    *("password", "passwd", "pass", "pwd", "secret", "token", "key", "api", "value", "mypassword", "mysecret"),
    *("yourpassword", "postgres", "mysql", "guest", "foo", "bar", "foobar", "wrong", "invalid", "empty", "unset"),
    *("none", "null", "nil", "true", "false", "undefined", "string", "required", "optional", "hidden", "masked"),
    *("sha", "md", "aes", "argon", "id", "base", "utf", "oauth", "pbkdf", "bcrypt", "hs", "rs", "v", "bit", "bytes"),
}
_STANDS_FOR_A_SECRET = r"""(?x)
    \$[{(] | \$(?:[a-z_]+|[A-Z_][A-Z0-9_]+)(?![\w!@#%^&*]) | %\w+%$     # a variable of a shell
    | %(?:\(|s$) | \#\{ | <[\w ./-]+>?$ | [{\[(]["'{\[]?[\w ."'-]*(?:[])}:,]|!r|$) | .*(?:\$\{|\{\{)   # a template
    | \*\*\* | .*(?:\.\.\.|(?i:x{8}))                                   # something masked or shortened
    | [!&*@:][a-z_]+$ | \w{2,10}:// | arn: | ENC\[                      # a YAML tag, or a place in a vault
    | (?:~|\.\.?)/ | /[a-z._-]{3,}/[a-z._-]{2} | [A-Z]:\\               # a file
    | [\w./-]+\.(?:py|js|ts|go|rs|md|json|ya?ml|txt|pem|key|env)(?::\d+)?$
"""


def words_of(text: str) -> list[str]:
    """Return the words and numbers of a name, in lower case, whether it is spelled as DB_PASSWORD or as dbPassword."""
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+", text)]


def is_placeholder(value: str) -> bool:
    if re.match(_STANDS_FOR_A_SECRET, value):
        return True
    words = [word for word in words_of(value) if not word.isdigit()]
    if _PLACEHOLDER_WORDS.intersection(words) and not _is_jumbled(value):
        return True
    if re.search(r"[!@#$%^&*]|123|20[0-9]{2}", value):  # people do choose such passwords as Admin@123
        return False
    return bool(words) and all(word in _GENERIC_WORDS or not word.strip("x") for word in words)


def is_code(value: str) -> bool:
    """Say whether a value without quotes is a call, a look-up, a type or the name of a variable."""
    if re.match(r"[&*!]?[A-Za-z_][\w.:?!>-]*[(\[<]", value) and not _is_jumbled(re.split(r"[(\[<]", value)[0]):
        return True
    is_name = re.fullmatch(r"[&*]?[A-Za-z_](?:\w|[?!]?\.|::|->)*!?", value)
    if is_name and re.search(r"(?:Key|Token|Secret|Password|Type)s?$", value):
        return True
    has_parts = re.search(r"[_.]|::|->|^[a-z]+[0-9]?[A-Z]", value)
    return bool(is_name and has_parts) and not _is_jumbled(value) and not re.search(r"[0-9]{3}", value)


def is_random(value: str) -> bool:
    """Say whether a value looks as if a machine had drawn it."""
    if re.search(r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", value):
        return True
    for run in re.findall(r"[A-Za-z0-9+]{16,}", value):
        is_camel_case = re.fullmatch(r"[a-z]*(?:[A-Z]{1,4}[a-z]{2,}|[A-Z][a-z]|[0-9](?![0-9]))++", run)
        if not is_camel_case and (len(run) >= 24 or not (run.isalpha() or run.isdigit())):
            return True
    return len(value) >= 12 and _is_jumbled(value)


def is_password(value: str, *, is_literal: bool) -> bool:
    """Say whether a person might have chosen this value. `is_literal` says that it cannot be a word of a sentence."""
    if len(value) < _SHORTEST_PASSWORD or not value.isascii() or is_placeholder(value):
        return False
    if re.fullmatch(r"[A-Z]+(?:_[A-Z0-9]+)+|[A-Z]+-[0-9]+|[0-9]+(?:[-+./:][0-9]*[a-z]*)+|\W+|(.)\1+", value):
        return False  # the name of a variable, a ticket, a measure such as 12-character, or a row of dots
    if re.search(r"[0-9]|[!@#$%^&*+].", value):
        return True
    if is_literal:
        return len(value) >= _SHORTEST_PLAIN_PASSWORD
    is_passphrase = re.fullmatch(r"[a-z]+(?:-[a-z]+){3,}", value)
    return (
        bool(is_passphrase) or (value.isalpha() and value.islower() and len(value) > _LONGEST_WORD) or is_random(value)
    )


def _is_jumbled(value: str) -> bool:
    """Say whether capitals, small letters and digits take turns more often than they do in words."""
    turns = len(re.findall(r"[a-z](?=[A-Z0-9])|[A-Z](?=[0-9]|[A-Z][a-z])|[0-9](?=[A-Za-z])|[!@#$%^&*]", value))
    return turns >= 3 and turns * 4 >= len(value)
