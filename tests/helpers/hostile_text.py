"""A text that tries everything, and how to tell that it stayed text."""

import json
import re
import unicodedata

from every_event import MARKDOWN, MERMAID, READERS, WRITERS, said_by
from markdown_it import MarkdownIt

from foxroom.features.delivery import wording

# The fields that neither refer to anything nor have set values.
_TEXTS = """title topic role name session reason body subject stream project task_id role_at_send goal scopes criteria
    notes brief review description branch completed in_flight blockers next labels source old_id related also_known_as
    commit globs until_given by fingerprint"""
TEXTS = _TEXTS.split()
_ACTIVE = set("\u2028\u2029\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069\u200e\u200f\u061c")
_FORGED_LINE = re.compile(r"(?m)^.?FORGED.*")
_MERMAID_LABEL = re.compile(r'"(?:[\w ,.\'…-]|#\d+;|<br>)*"')
_PARSER = MarkdownIt("commonmark").enable("table")


def poison(name):
    """It says where it was put. Its worst comes first, since many texts are cut short."""
    return f'{name}\x1b[2J\u202e\x9b\r\u2028<i>\nFORGED) "]\x1b]0;x\x07\n\n# FORGED\n```\n![FORGED](//x.test) | `\x85'


def poisoned(event, names):
    def like(name, value):
        return [poison(name)] if isinstance(value, list) else poison(name)

    return event | {name: like(name, value) for name, value in event.items() if name in names}


def renamed(event, *members):
    line = json.dumps(event)
    for member in members:
        line = line.replace(f'"{member}"', json.dumps(poison(member)))
    return json.loads(line)


def acting_characters(text):
    places = (at for at, one in enumerate(text) if one in _ACTIVE or unicodedata.category(one) in ("Cc", "Cs"))
    return [text[max(0, at - 50) : at + 1] for at in places if text[at] not in "\n\t"][:3]


def harm_in_text(text):
    return acting_characters(text) or [text[max(0, at.start() - 70) : at.end()] for at in _FORGED_LINE.finditer(text)]


def harm_in_json(text):
    assert all(json.loads(line) is not None for line in text.split("\n") if line)
    return acting_characters(text)


def harm_in_markdown(text):
    found, blocks = acting_characters(text), _PARSER.parse(text)
    for block in blocks:
        is_markup = block.type == "html_block" and ("<i>" in block.content or "FORGED" in block.content)
        if is_markup or (block.type == "inline" and block.content.startswith("FORGED")):
            found.append(block.content)
        for part in block.children or ():
            if part.type in ("image", "link_open") or (part.type == "html_inline" and part.content == "<i>"):
                found.append(block.content)
    return found


def harm_in_mermaid(text):
    outside_labels = _MERMAID_LABEL.sub("", text)
    return acting_characters(text) + [line for line in outside_labels.split("\n") if re.search('["<]|FORGED', line)]


def harm_by_commands(checkout, actor, *, writers=WRITERS):
    """What each command let through."""
    found = {}
    checks = ((READERS, harm_in_text), (MARKDOWN, harm_in_markdown), (MERMAID, harm_in_mermaid))
    for commands, harm_in in (*checks, (writers, harm_in_text)):
        for command in commands:
            output, errors = said_by(checkout, *command, actor=actor)
            found[" ".join(command)] = harm_in(output) + harm_in_text(errors)
    return {command: harm for command, harm in found.items() if harm}


def harm_by_json(checkout, actor):
    said = {" ".join(command): said_by(checkout, *command, "--json", actor=actor) for command in READERS}
    found = {command: harm_in_json(output) + harm_in_text(errors) for command, (output, errors) in said.items()}
    return {command: harm for command, harm in found.items() if harm}


def harm_in_letters(checkout, actor):
    """Each entry as a pane and a hook would get it, whether it needs the member or not."""
    room, found = checkout.room(actor), {}
    for entry in (*room.inbox(limit=None).entries, *room.entries()):
        letter = wording.Letter(0, entry, "agent", None)
        line, _ = wording.typed([letter], actor, None, "@")
        found[entry.id] = harm_in_text(line) + re.findall("\n.*", line) + harm_in_text(wording.shown(letter, actor))
    return {id: harm for id, harm in found.items() if harm}
