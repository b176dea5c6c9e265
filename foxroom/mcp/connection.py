"""Who a client is, which room a call means, and the warnings that have yet to reach the client."""

from collections import deque
from contextlib import ExitStack, suppress
from functools import cached_property

from foxroom import BadInput, Project, Room


class Connection:
    def __init__(self, folder: str, name: str | None, visiting: str | None) -> None:
        self.name = name  # None leaves it to the environment, as for a command
        self.joined: set[str] = set()
        self._folder, self._visiting = folder, visiting
        self._projects: dict[str | None, Project] = {}
        self._warnings: deque[str] = deque()
        self._staying = ExitStack()

    def project(self, actor: str | None) -> Project:
        """Return the project.

        It is looked for at each call until it is found, since the server may start before `git init`.
        """
        if actor not in self._projects:
            project = Project(self._folder, actor=actor, visiting=self._visiting, on_warning=self.warn)
            if not self._projects:
                self._staying.enter_context(project.staying())
            self._projects[actor] = project
        return self._projects[actor]

    def close(self) -> None:
        self._staying.close()

    def warn(self, text: str) -> None:
        self._warnings.append(text)

    def take_warnings(self) -> list[str]:
        """Take the warnings that wait. Other threads may be adding and taking too."""
        taken = []
        with suppress(IndexError):
            while True:
                taken.append(self._warnings.popleft())
        return list(dict.fromkeys(taken))


class Call:
    """What every tool is given first. `holding` is an id among its arguments, which may tell the room."""

    def __init__(
        self,
        connection: Connection,
        holding: str | None,
        room: str | None = None,
        sender: str | None = None,
        allow_secret: bool = False,
    ) -> None:
        self.connection, self._holding = connection, holding
        self.room_name, self.sender, self.allow_secret = room, sender, allow_secret

    @property
    def project(self) -> Project:
        return self.connection.project(self.connection.name if self.sender is None else self.sender)

    @cached_property
    def room(self) -> Room:
        try:
            room = self.project.room(self.room_name, holding=self._holding)
        except BadInput as error:
            if error.code != "which_room" or len(self.connection.joined) != 1:
                raise
            room = self.project.room(*self.connection.joined)
        return room.allowing_secrets() if self.allow_secret else room
