"""Waiting for a message, and following a room."""
