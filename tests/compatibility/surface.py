"""All that scripts and programs may rely on, as `{area: {thing: facts}}`. A fact is one line of the snapshot."""

import inspect
import io
import json
import re
import shlex
import tomllib
from contextlib import redirect_stderr, redirect_stdout
from typing import get_args, get_type_hints

import click
import source
from sandboxes import SOURCE
from stored import Stored
from usage import COMMANDS, TOOL_CALLS

import foxroom
from foxroom.api import choices
from foxroom.cli import aliases
from foxroom.cli.call import common_options
from foxroom.cli.commands import foxroom as root_command
from foxroom.cli.mail import foxroom_mail
from foxroom.cli.main import run
from foxroom.features.mail import requests_api
from foxroom.mcp.connection import Connection
from foxroom.mcp.results import as_object
from foxroom.mcp.tool import in_brief
from foxroom.mcp.tools import TOOLS
from foxroom.store import config, config_file
from foxroom.web.routes import ROUTES

REQUIRED = " (required)"


def _marked(fact, is_required):
    return fact + REQUIRED * bool(is_required)


def commands():
    programs = tomllib.loads((SOURCE / "pyproject.toml").read_text())["project"]
    yield "the package", [f"program {name}" for name in programs["scripts"]]
    yield "the package", [f"extra {name}" for name in programs["optional-dependencies"] if name != "dev"]
    yield "the common options", _options(common_options())
    yield "foxroom", [f"prefix {word}" for word in aliases.PREFIXES]
    yield from _commands(click.Context(root_command, info_name="foxroom"))
    yield from _commands(click.Context(foxroom_mail, info_name="foxroom-mail"))


def _commands(context):
    command, path = context.command, context.command_path
    common = {option.name for option in common_options()}
    has_common = common <= {option.name for option in command.params}
    yield path, ["the common options"] * has_common
    yield path, _options(one for one in command.params if not (has_common and one.name in common))
    if not isinstance(command, click.Group):
        yield path, _arguments(context)
        return
    hidden = [name for section in command.sections.values() for name in section]
    for name in {*command.list_commands(context), *hidden}:
        yield from _commands(click.Context(command.get_command(context, name), context, name))
    yield path, [f"alias {word} for {name}" for word, name in aliases.COMMANDS.get(command.name, {}).items()]


def _options(parameters):
    for option in (one for one in parameters if isinstance(one, click.Option)):
        names = [*option.opts, *option.secondary_opts]
        others = [f"--{word}" for word, name in aliases.OPTIONS.items() if f"--{name}" in names]
        for name in names + others:
            yield _marked(f"{name} VALUE", option.required) if not option.is_flag else name
        yield from [f"{names[0]} may be repeated"] * (option.multiple and option.callback is None)
        yield from (f"{names[0]} takes {word}" for word in getattr(option.type, "choices", ()))


def _arguments(context):
    """As the usage line has them, since one parameter may stand for `[ROOM] ID`."""
    arguments = [one for one in context.command.params if isinstance(one, click.Argument)]
    usage = " ".join(piece for one in arguments for piece in one.get_usage_pieces(context))
    for place, word in enumerate(re.findall(r"(?:\[[^\]]*\]|[^\s\[])+", usage), 1):
        is_optional = re.fullmatch(r"\[[^\]]*\](\.\.\.)?", word)
        name = re.sub(r"[\[\]{}]", "", word)
        yield _marked(f"argument {place} is {'a choice' if '|' in name else name}", not is_optional)
        yield from (f"argument {place} takes {choice}" for choice in name.split("|") if "|" in name)


def errors():
    for kind in filter(_is_an_error, map(foxroom.__getattr__, foxroom.__all__)):
        yield "exit codes", [f"{kind.exit_code} for {kind.__name__}"]
    for code, exit_code in source.error_codes():
        yield "codes", [code, *[f"{code} exits with {exit_code}"] * bool(exit_code)]


def _is_an_error(value):
    return isinstance(value, type) and issubclass(value, Exception)


def settings():
    yield "config.yaml", [f"{key} is by default {value}" for key, value in config.Config()._asdict().items()]
    yield "config.yaml", [f"{key} takes {word}" for key, words in config_file._CHOICES.items() for word in words]
    yield "a room", [f"{name} is a {setting.kind}" for name, setting in foxroom.SETTINGS.items()]
    yield "git config", source.git_settings()
    yield "the environment", source.variables()
    for name in choices.__all__:
        yield "words that arguments take", [f"{name.lower()}: {word}" for word in getattr(choices, name)]


def mcp():
    for tool in TOOLS.values():
        for action, arguments in tool.arguments.items():
            thing = f"{tool.name} {action}" if action else tool.name
            required = {*arguments.required, *tool.listing()["inputSchema"].get("required", ())}
            for name, schema in arguments.schemas.items():
                yield thing, [_marked(f"{name}: {in_brief(schema).get('type')}", name in required)]
                yield thing, [f"{name} takes {word}" for word in in_brief(schema).get("enum", ())]
            yield thing, [f"{word} for {name}" for word, name in _spellings(arguments) if name != "sender"]


def http():
    for route in ROUTES:
        thing, fields = f"{route.method} {route.path}", route.fields
        yield thing, [f"answers {route.status}", *(f"gives {kind}" for kind in _names_in(route.returns))]
        yield thing, ["header Idempotency-Key"] * bool(route.again and route.method == "POST")
        yield thing, [_marked(f"field {name}", name in fields.required) for name in fields.schemas]
        yield thing, [f"field {word} for {name}" for word, name in _spellings(fields)]


def _spellings(arguments):
    words = [*arguments.spellings, "task_id", "story_id", "milestone_id"]
    return [(word, name) for word in words if (name := arguments.own_name(word)) not in (None, word)]


def python():
    for name in foxroom.__all__:
        value = getattr(foxroom, name)
        if hasattr(value, "_fields"):  # results are not promised as tuples, so a field may be added anywhere
            yield name, [f"field {field}" for field in value._fields]
        elif _is_an_error(value):
            yield name, [f"a kind of {base.__name__}" for base in value.__mro__[1:] if _is_an_error(base)]
        elif inspect.isfunction(value) or value is foxroom.Project:  # the other classes are handed out
            yield name, _parameters(value)
        yield name, []
        for member in dir(value) if isinstance(value, type) else ():
            found = inspect.getattr_static(value, member)
            if member[0] != "_" and inspect.isfunction(found):
                yield f"{name}.{member}()", _parameters(found)
            elif member[0] != "_" and isinstance(found, property):
                yield name, [f"field {member}"]


def _parameters(function):
    parameters = [one for one in inspect.signature(function).parameters.values() if one.name != "self"]
    for place, one in enumerate(parameters, 1):
        is_required = one.default is one.empty
        if one.kind in (one.VAR_POSITIONAL, one.VAR_KEYWORD):
            yield "any more " + ("arguments" if one.kind == one.VAR_POSITIONAL else "keywords")
        elif one.kind == one.KEYWORD_ONLY:
            yield _marked(f"{one.name}=", is_required)
        else:
            yield from (_marked(f"{one.name}=", is_required), f"argument {place} is {one.name}")


def typed_json():
    """The fields of each result, as `to_data` spells them, and the results that they hold."""
    for operation in requests_api._OPERATIONS:
        fields = requests_api.arguments_of(operation)
        yield (
            f"a request to the mailbox: {operation}",
            [*fields.schemas, *["type"] * (fields.own_name("type") == "kind")],
        )
    waiting, seen = [getattr(foxroom, name) for name in foxroom.__all__], set()
    while waiting:
        if not hasattr(kind := waiting.pop(), "_fields") or kind in seen:
            continue
        seen.add(kind)
        hints = get_type_hints(kind, localns={name: getattr(foxroom, name) for name in foxroom.__all__})
        # Each field of the sample says its own name, which shows how it is spelled, or that it is merged.
        for spelled, value in foxroom.to_data(kind._make({"": name} for name in kind._fields)).items():
            hint = hints[value[""] if spelled else value]
            yield kind.__name__, [f"{spelled or '…'}: {name}" for name in _names_in(hint)]
            waiting += _parts_of(hint)


def _parts_of(hint):
    return [hint, *(part for inner in get_args(hint) for part in _parts_of(inner))]


def _names_in(hint):
    """The JSON types that a value may have. Null is left out: a field that is never null any more breaks nothing."""
    origin, parts = getattr(hint, "__origin__", None), [part for part in get_args(hint) if part is not Ellipsis]
    if "Union" in type(hint).__name__:
        return [name for part in parts if part is not type(None) for name in _names_in(part)]
    if hasattr(hint, "_fields") and not parts:
        return [hint.__name__]
    name = getattr(origin or hint, "__name__", "")
    if name in ("list", "tuple", "Sequence", "Page", "frozenset"):
        return [f"list of {inner}" for part in parts[:1] for inner in _names_in(part)] or ["list"]
    return [{"str": "string", "int": "number", "float": "number", "bool": "boolean"}.get(name, "object")]


def real_json(sandbox):
    """What commands and tools give in the first stored repository: exit codes, error codes and outermost fields."""
    stored = Stored("format-1")
    checkout = stored.own_clone(sandbox)
    with stored.at_its_time():
        for line in COMMANDS:
            output, words = io.StringIO(), shlex.split(line)
            with redirect_stdout(output), redirect_stderr(io.StringIO()):
                code = run([*words, "--json", "-C", str(checkout.path), *["--as", "lead"] * ("--as" not in words)])
            data = json.loads(output.getvalue().splitlines()[0])
            yield f"foxroom {line}", [f"exits with {code}", *_shape(data)]
        connection = Connection(str(stored.own_clone(sandbox, "for-tools").path), "lead", None)
        for tool, arguments in TOOL_CALLS:
            data = as_object(TOOLS[tool].run(connection, {"room": "dev", **arguments}))
            yield f"{tool} {json.dumps(arguments)}", _shape(data)
        connection.close()


def _shape(data):
    if isinstance(data, list):
        return ["a list", *_fields("each has", {name for item in data for name in item})]
    return [*_fields("has", data), *([f"error {data['error']}"] if "error" in data else [])]


def _fields(verb, names):
    """A result that has every field of a typed one is named, since `typed_json` holds those."""
    names = set(names)
    for kind in (foxroom.Task, foxroom.Entry):
        if (own := set(kind._fields) - {"fields"}) <= names:
            return [f"{verb} all of {kind.__name__}", *(f"{verb} {name}" for name in names - own)]
    return [f"{verb} {name}" for name in names]


AREAS = {
    "commands": commands,
    "errors": errors,
    "settings": settings,
    "mcp": mcp,
    "http": http,
    "python": python,
    "results": typed_json,
    "output": real_json,
}


def look_at(area, sandbox=None):
    things = {}
    for thing, facts in real_json(sandbox) if area == "output" else AREAS[area]():
        things.setdefault(thing, set()).update(facts)
    return things
