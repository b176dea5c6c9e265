"""Rooms and tasks for coding agents and people, kept in git.

import foxroom

room = foxroom.Project(".", actor="ann").room("dev")
room.send("Is the retry path safe?", to="bob", reply_expected=True)
"""

__version__ = "0.1.0"
_FUNCTIONS = ("check_review", "minutes_page", "review", "review_page", "run_mailbox", "to_data")

TYPE_CHECKING = False  # importing typing would add a fifth to an agent's hook
if TYPE_CHECKING:
    from foxroom.api.exports import *  # noqa: F403


def __getattr__(name: str) -> object:
    """Load a public name on first use, so that importing one part of the package does not import the rest."""
    if name[:1].isupper() or name in (*_FUNCTIONS, "__all__"):
        from importlib import import_module

        exports = import_module("foxroom.api.exports")
        if name == "__all__" or name in exports.__all__:
            return getattr(exports, name)
    raise AttributeError(f"module 'foxroom' has no attribute {name!r}")


def __dir__() -> list[str]:
    from foxroom.api.exports import __all__ as public

    return [*public, "__version__"]
