"""What an agent CLI's hook calls. Each says what the agent should hear through `say`, and then records it."""

from collections.abc import Callable, Mapping
from typing import Any

from foxroom.agent_clis.adapter import adapter_for
from foxroom.features.agent_hooks.answering import answer
from foxroom.features.agent_hooks.quiet import keep_note
from foxroom.features.folds import RULES
from foxroom.features.refresh import OBSERVER
from foxroom.git.checkout import find_checkout
from foxroom.store.store import Store


def answer_hook(
    folder: str, cli: str, payload: Mapping[str, Any], say: Callable[[str], None], note: str, who: list[str | None]
) -> None:
    """Answer a hook. If the agent's next step need not look, leave a `note` of that for `who`."""
    store = _store(folder)
    if store.is_initialized() and (quiet := answer(store, adapter_for(cli), payload, say)) and store.is_writable():
        keep_note(note, quiet, who)


def wait_in_hook(folder: str, cli: str, payload: Mapping[str, Any], say: Callable[[str], None]) -> bool:
    from foxroom.features.agent_hooks.waiting import wait

    store = _store(folder)
    return store.is_initialized() and wait(store, adapter_for(cli), payload, say)


def _store(folder: str) -> Store:
    return Store(find_checkout(folder), RULES, OBSERVER, lambda _: None)


def ask_in_hook(folder: str, cli: str, payload: Mapping[str, Any]) -> str | None:
    from foxroom.features.agent_hooks.permissions import ask_the_person

    store = _store(folder)
    return ask_the_person(store, adapter_for(cli), payload) if store.is_initialized() else None
