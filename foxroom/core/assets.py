"""The files that Foxroom installs into a repository."""

from pathlib import Path


def asset_folder(name: str) -> Path:
    """Find a folder of assets.

    A wheel carries `hooks` and `.foxroom-template` inside the package; a source tree has them beside it.
    """
    package = Path(__file__).resolve().parent.parent
    shipped = package / "assets" / name
    return shipped if shipped.is_dir() else package.parent / name
