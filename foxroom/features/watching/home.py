"""The repository of a process that runs long, which may outlive a worktree, or the clone itself."""

import os

from foxroom.store.store import Store


class Home:
    """Tells the repository that a process started in from a new one at the same path."""

    def __init__(self, store: Store) -> None:
        self._folder = store.checkout.common_dir

    def __enter__(self) -> "Home":
        self._descriptor = os.open(self._folder, os.O_RDONLY)  # held, so that no new folder can get its inode
        return self

    def __exit__(self, *_: object) -> None:
        os.close(self._descriptor)

    def exists(self) -> bool:
        try:
            same = os.path.samestat(os.fstat(self._descriptor), os.stat(self._folder))
        except OSError:
            return False
        return same and os.path.exists(f"{self._folder}/HEAD")


def from_main_checkout(store: Store) -> Store:
    """Return a store on the main checkout, if there is one, so that the worktree where a process started can be
    removed.
    """
    home = next((checkout for checkout in store.checkouts() if checkout.git_dir == checkout.common_dir), None)
    return store.through(home or store.checkout)
