"""A throwaway store in memory, for rooms as a commit has them."""

import os
from collections.abc import Callable

from foxroom.git.checkout import Checkout
from foxroom.store.config import Config
from foxroom.store.folding import Rules
from foxroom.store.index import Index
from foxroom.store.journal import Journal
from foxroom.store.ledger import Ledger
from foxroom.store.local import LocalState
from foxroom.store.session import Session


def empty_session(checkout: Checkout, rules: Rules, warn: Callable[[str], None]) -> Session:
    """Open a session that reads and writes no file of the clone. Close its index when done."""
    index = Index(None)
    index.prepare()
    ledger = Ledger(Journal(os.devnull, read_only=True), index, rules)
    return Session(checkout, Config(), ledger, LocalState(os.devnull, read_only=True), warn)
