"""Joining a room, leaving it and being removed."""
