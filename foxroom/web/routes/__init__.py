"""The API's routes. Each only spells an operation of the library."""

from foxroom.web.routes import epics, members, messages, needs, project, reminders, rooms, stories, tasks
from foxroom.web.table import ROUTES

__all__ = ["ROUTES", "epics", "members", "messages", "needs", "project", "reminders", "rooms", "stories", "tasks"]
