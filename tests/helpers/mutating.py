"""Seeded changes to good input: to its bytes, to its values, and to its size."""

import copy

_SIGNS = " \n\t\r\"'`#:,-_./\\*?@&!|<>[]{}()%=~+0a"
TOKENS = [
    *(sign.encode() for sign in _SIGNS),
    *(b"\0", b"\xff", b"\xef\xbb\xbf", b"\xed\xa0\x80", b"\\ud800", b"\\u0000", b"\\U99999999", b"\r\n", b"\x1b[2J"),
    *(sign.encode() for sign in "\x85\xa0\u2028\u202e\u0663\xb2\u0130\U0001f98a"),
    *(
        b"1e999",
        b"-1",
        b"9" * 30,
        b"NaN",
        b"null",
        b"true",
        b"[]",
        b"{}",
        b"\n- ",
        b"\n  ",
        b": ",
        b" #",
        b"**",
        b"```",
    ),
    *(b"&a ", b"*a", b"!!int ", b"!x ", b"? ", b"<<: ", b"\n---\n", b"\n...\n", b"%YAML 1.3\n", b"|+\n", b">9\n"),
    *(b"\n<<<<<<< ours\n", b"\n|||||||\n", b"\n=======\n", b"\n>>>>>>> theirs\n"),
]
ODD = [
    *(None, True, False, 0, -1, 1, 2.5, 2**63 - 1, 10**30, 1e300),
    *("", " ", "a\0b", "\x1b[2J\nFORGED", "@all", "*", "..", "../../x", "\u0663", "\xb2", "x" * 300, "%s{0}", "'"),
    *("0001-01-01T00:00:00+23:00", "9999-12-31T23:59:59-23:00", "1969-01-01", "10s", "3650d"),
    *([], [""], ["bob", 3, "\0"], [[]], [{}], {}, {"a": 1}, {"every": [], "max_iterations": 10**30}),
]


def mutated(chance, data):
    for _ in range(chance.randint(1, 4)):
        start = chance.randint(0, len(data))
        end = start + chance.choice((0, 0, 1, 1, 3, 20))
        elsewhere = chance.randint(0, len(data))
        new = (chance.choice(TOKENS), chance.choice(TOKENS), b"", data[elsewhere : elsewhere + chance.randint(1, 30)])
        data = data[:start] + chance.choice(new) + data[end:]
    return data[: chance.randint(0, len(data))] if chance.random() < 0.05 else data


def with_odd_values(chance, value, fitting=(), odds=0.15):
    """Of decoded JSON. `fitting` are values that would be right somewhere, and so get past checks of type."""
    if isinstance(value, dict):
        kept = (item for item in value.items() if chance.random() > odds / 3)
        return {name: _sometimes_odd(chance, one, fitting, odds) for name, one in kept}
    return [_sometimes_odd(chance, one, fitting, odds) for one in value] if isinstance(value, list) else value


def _sometimes_odd(chance, value, fitting, odds):
    if chance.random() > odds:
        return with_odd_values(chance, value, fitting, odds)
    return copy.deepcopy(chance.choice(fitting if fitting and chance.random() < 0.5 else ODD))


def pump(chance, data):
    """What comes before a piece, the piece, and what follows. Repeating it finds work that grows faster than input."""
    data = mutated(chance, data) if chance.random() < 0.5 else data
    start = chance.randint(0, len(data))
    own = data[start : start + chance.choice((1, 2, 4, 12, 40))] or b" "
    piece = chance.choice((own, chance.choice(TOKENS), chance.choice(TOKENS) + chance.choice(TOKENS)))
    return data[:start], piece, chance.choice((data[start:], data[start:], chance.choice(TOKENS)))


def pumped(before, piece, after, size):
    return before + piece * (size // len(piece)) + after
