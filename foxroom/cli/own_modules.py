"""A short way to this package's modules, of which an everyday command loads about seventy.

Python would ask each of its finders in turn, list every folder, and work out each bytecode file's path twice.
Anything but current bytecode in the usual place is still left to it.
"""

import marshal
import os
import sys
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import CodeType

_BESIDE_THE_PACKAGE = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
_HEADER = 16  # bytes, as in PEP 552: the magic number, flags, and the source's time and size


class _Loader(SourceFileLoader):
    def __init__(self, name: str, path: str, magic: bytes) -> None:
        source = os.stat(path)
        super().__init__(name, path)
        folder, _, file = path.rpartition("/")
        self.cached = f"{folder}/__pycache__/{file[:-2]}{sys.implementation.cache_tag}.pyc"
        stamp = (int(source.st_mtime) & 0xFFFFFFFF | source.st_size << 32).to_bytes(8, "little")
        self._header = magic + bytes(4) + stamp

    def get_code(self, fullname: str) -> CodeType | None:
        data = _read(self.cached)
        code: CodeType | None
        code = marshal.loads(data[_HEADER:]) if data[:_HEADER] == self._header else super().get_code(fullname)
        return code


class _Finder:
    def __init__(self, magic: bytes) -> None:
        self._magic = magic

    def find_spec(self, fullname: str, path: object = None, target: object = None) -> ModuleSpec | None:
        """None leaves it to the usual finders, as when the package is in a zip file."""
        if not fullname.startswith("foxroom."):
            return None
        stem = f"{_BESIDE_THE_PACKAGE}/{fullname.replace('.', '/')}"
        for file, folders in ((f"{stem}.py", None), (f"{stem}/__init__.py", [stem])):
            try:
                loader = _Loader(fullname, file, self._magic)
            except OSError:
                continue
            spec = ModuleSpec(fullname, loader, origin=file)
            spec.has_location, spec.submodule_search_locations, spec.cached = True, folders, loader.cached
            return spec
        return None


def find_directly() -> None:
    if not (sys.flags.optimize or sys.pycache_prefix):  # which put bytecode elsewhere
        magic = _read(__spec__.cached or "")[:4]  # importlib.util has it too, and is slow to import
        sys.meta_path.insert(0, _Finder(magic))


def _read(path: str) -> bytes:
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read()
    except OSError:
        return b""
