"""Names that have no table of their own, and so are found by reading the package's source."""

import ast
import re
from functools import cache

from sandboxes import SOURCE

import foxroom

_SNAKE_CASE = re.compile(r"[a-z][a-z0-9_]*")


@cache
def _nodes():
    return [node for file in sorted(SOURCE.glob("foxroom/**/*.py")) for node in ast.walk(ast.parse(file.read_bytes()))]


def _of_kind(kind):
    return [node for node in _nodes() if isinstance(node, kind)]


def _texts(node):
    """What an expression may be: "a", or either of `"a" if x else "b"`."""
    if isinstance(node, ast.IfExp):
        return _texts(node.body) + _texts(node.orelse)
    return [node.value] if isinstance(node, ast.Constant) and isinstance(node.value, str) else []


def _called(call):
    return ast.unparse(call.func).rpartition(".")[2]


@cache
def texts():
    return {text for node in _of_kind(ast.Constant) for text in _texts(node)}


@cache
def _assigned():
    found = {}
    for node in _of_kind(ast.Assign):
        for target in node.targets:
            is_unpacked = isinstance(target, ast.Tuple) and isinstance(node.value, ast.Tuple)
            for name, value in zip(target.elts, node.value.elts) if is_unpacked else [(target, node.value)]:  # noqa: B905
                found.setdefault(ast.unparse(name), []).extend(_texts(value))
    return found


def written_event_types():
    """What is given as the type to `session.add(room, sender, type, fields)` or `derive`, spelled out or by a name."""
    found = set()
    for call in _of_kind(ast.Call):
        if ast.unparse(call.func).endswith(("session.add", "session.derive")) and len(call.args) > 2:
            name = ast.unparse(call.args[2]).rpartition(".")[2]
            constants = _assigned().get(name, []) if name.isupper() else []
            found |= {*_texts(call.args[2]), *constants}
    return found


def error_codes():
    """Each with the exit code that it is raised with, or None where a helper or a subclass decides that."""
    places = {"__init__": 0} | {
        node.name: names.index("code") for node, names in _parameters() if "code" in names and node.name != "__init__"
    }
    found = {(code, None) for code in _assigned().get("code", [])}
    for call in _of_kind(ast.Call):
        name = _called(call)
        kind = getattr(foxroom, name, None) if name[:1].isupper() else None
        is_an_error = isinstance(kind, type) and issubclass(kind, foxroom.FoxroomError)
        if (place := 0 if is_an_error else places.get(name)) is not None and call.args[place:]:
            found |= {(code, kind.exit_code if is_an_error else None) for code in _texts(call.args[place])}
    return {(code, exit_code) for code, exit_code in found if _SNAKE_CASE.fullmatch(code)}


def _parameters():
    """Of each function, and of each class's constructor."""

    def names(function):
        return [argument.arg for argument in function.args.args if argument.arg != "self"]

    for function in _of_kind(ast.FunctionDef):
        yield function, names(function)
    for kind in _of_kind(ast.ClassDef):
        made = [names(one) for one in kind.body if isinstance(one, ast.FunctionDef) and one.name == "__init__"]
        fields = [ast.unparse(one.target) for one in kind.body if isinstance(one, ast.AnnAssign)]
        inherited = ["code"] if "FoxroomError" in map(ast.unparse, kind.bases) else []
        yield kind, made[0] if made else fields or inherited


def variables():
    """Those of the environment that Foxroom reads or sets under its own name."""
    found = {name for text in texts() for name in re.findall(r"\bFOXROOM_[A-Z_]*[A-Z]\b", text)}
    for file in SOURCE.glob("foxroom/**/*.py"):
        if 'f"FOXROOM_{' in (code := file.read_text()):  # they are the keys of a table in that file
            tables = [node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Dict)]
            found |= {f"FOXROOM_{key}" for one in tables for name in one.keys for key in _texts(name) if key.isupper()}
    return found


def git_settings():
    return {text.lower() for text in texts() if re.fullmatch(r"foxroom\.[a-zA-Z]+", text) and not _is_a_module(text)}


def _is_a_module(name):
    return any(SOURCE.glob(f"{name.replace('.', '/')}*"))
