"""Reading the README and the manual."""

import re

from sandboxes import SOURCE


def page(name):
    return (SOURCE / name).read_text()


def blocks(text, language):
    found = re.findall(rf"(?ms)^```{language}\n(.*?)^```$", text)
    assert found, f"there is no {language} block"
    return found


def part(name):
    """A page such as `guide/git`, a section such as `guide/sync#Scale`, or all before one: `guide/sync<Scale`."""
    path, sign, heading = re.fullmatch(r"([^#<]*)([#<]?)(.*)", name).groups()
    text = page(f"docs/{path}.md")
    if not sign:
        return text
    before, section = text.split(f"\n## {heading}\n")
    return before if sign == "<" else section.partition("\n## ")[0]
