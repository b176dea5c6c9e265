"""Who made a hand edit, and when."""

from typing import NamedTuple

from foxroom.features.tasks.commits import author_of
from foxroom.git.log import Commit

_REST_OF_THE_SECOND = 999  # git keeps whole seconds


class Author(NamedTuple):
    name: str
    at_ms: int  # when the commit was authored, or else when the file was saved
    has_committed: bool = True

    @classmethod
    def of(cls, commit: Commit) -> "Author":
        return cls(author_of(commit), commit.authored_ms)

    @property
    def latest_ms(self) -> int:
        """Return the last moment at which the edit may have been made."""
        return self.at_ms + _REST_OF_THE_SECOND if self.has_committed else self.at_ms
