"""A short way to this package's modules, of which an everyday command loads about seventy.

Python would ask each of its finders in turn, and list every folder. Loading is still left to it.
"""

import os
import sys
from importlib.machinery import ModuleSpec, SourceFileLoader

_BESIDE_THE_PACKAGE = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))


class _Finder:
    def find_spec(self, fullname: str, path: object = None, target: object = None) -> ModuleSpec | None:
        """None leaves it to the usual finders, as when the package is in a zip file."""
        if not fullname.startswith("foxroom."):
            return None
        stem = f"{_BESIDE_THE_PACKAGE}/{fullname.replace('.', '/')}"
        for file, folders in ((f"{stem}.py", None), (f"{stem}/__init__.py", [stem])):
            if os.access(file, os.F_OK):
                spec = ModuleSpec(fullname, SourceFileLoader(fullname, file), origin=file)
                spec.has_location, spec.submodule_search_locations = True, folders
                return spec
        return None


def find_directly() -> None:
    sys.meta_path.insert(0, _Finder())
