"""Markdown as data, from which the page builds its nodes. No HTML is ever made of users' text."""

import re
from collections.abc import Iterator
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

Tree = list[Any]  # of texts and of elements, which are [tag, attributes, *children]

_MOST_NESTED, _MOST_TOKENS = 16, 10_000
# A reference's definition would vanish from the page, and HTML stays text.
_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("reference")
_MAY_BE_MARKUP = re.compile(r"[*_`~\[<|\\]|^[ \t]*(?:[-+#>=]|\d+[.)])|^(?: {4}|\t)", re.MULTILINE)
_DUNDER = re.compile(r"__[^\W_]\w{0,80}?__(?![^\W_])")
_BOX = re.compile(r"\[[ xX]\](?= |$)")


def _keep_dunder(state: StateInline, silent: bool) -> bool:
    """Keep `__init__` as text. Among programmers it is a name, and not a bold word."""
    found = _DUNDER.match(state.src, state.pos, state.posMax)
    if found:
        state.pending += "" if silent else found[0]
        state.pos = found.end()
    return bool(found)


_PARSER.inline.ruler.before("emphasis", "dunder", _keep_dunder)


def tree_of(text: str) -> Tree | None:
    """Parse Markdown.

    Return None where the text is best shown as written: it has no markup, or more than a page should hold.
    """
    if not _MAY_BE_MARKUP.search(text):
        return None
    tokens = list(_flat(_PARSER.parse(text)))
    if len(tokens) > _MOST_TOKENS:
        return None
    parents: list[Tree] = [[]]
    for token in tokens:
        if token.nesting < 0:
            parents.pop()
            continue
        if token.type == "text" and _at_start_of_item(parents) and (box := _BOX.match(token.content)):
            parents[-1].append(["input", {"checked": box[0] != "[ ]"}, box[0]])
            token.content = token.content[box.end() :]
        parents[-1].append(node := _node(token))
        if token.nesting > 0 and isinstance(node, list):
            parents.append(node)
        if len(parents) > _MOST_NESTED:  # a little deeper, the parser drops text
            return None
    return parents[0]


def _at_start_of_item(parents: list[Tree]) -> bool:
    return any(parent in (["li", {}], ["li", {}, ["p", {}]]) for parent in parents[-2:])


def _flat(tokens: list[Token]) -> Iterator[Token]:
    for token in tokens:
        if token.type == "inline":
            yield from (child for child in token.children or () if child.type != "text" or child.content)
        elif not token.hidden:  # as the paragraphs of a tight list are
            yield token


def _node(token: Token) -> Tree | str:
    match token.type:
        case "text":
            return token.content
        case "softbreak" | "hardbreak":
            return "\n"
        case "code_inline":
            return ["code", {}, token.content]
        case "fence" | "code_block":
            return ["pre", {}, token.content.removesuffix("\n")]
        case "image":  # loading it would tell its host who reads the room
            return ["a", {"href": token.attrs["src"]}, f"image: {token.content or token.attrs['src']}"]
        case "th_open" | "td_open":
            return [token.tag, {"align": str(token.attrs.get("style", "")).removeprefix("text-align:")}]
        case _:
            return [token.tag, dict(token.attrs)]
