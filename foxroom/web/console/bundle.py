"""The page's sources as one script and one style sheet, since a file cannot load modules.

It knows the two forms that the modules use: `import { a, b } from "./x.js";`, and `export` before a declaration.
"""

import re
from pathlib import Path

from foxroom.web.console.files import INDEX, STATIC

_IMPORT = re.compile(r'^import (\{[^}]*\}) from "([^"]+)";\n', re.MULTILINE)
_EXPORT = re.compile(r"^export (?=(?:async )?(?:function\*?|class|const) (\w+))", re.MULTILINE)


def script(start: str) -> str:
    """Bundle the scripts. Each module keeps a scope of its own, and comes after those that it imports."""
    modules: dict[str, str] = {}

    def include(file: Path) -> str:
        name = file.resolve().relative_to(STATIC.resolve()).as_posix()
        if name not in modules:
            source = _IMPORT.sub(
                lambda found: f'const {found[1]} = modules["{include(file.parent / found[2])}"];\n', _read(file)
            )
            exports = ", ".join(_EXPORT.findall(source))
            modules[name] = f'modules["{name}"] = (() => {{\n{_EXPORT.sub("", source)}return {{ {exports} }};\n}})();\n'
        return name

    include(STATIC / start)
    return "".join(["const modules = {};\n", *modules.values()])


def style() -> str:
    return "".join(_read(STATIC / name) for name in re.findall(r'"/static/([^"]+\.css)"', _read(INDEX)))


def _read(file: Path) -> str:
    return file.read_text(encoding="utf-8")
