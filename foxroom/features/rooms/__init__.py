"""Rooms and their settings."""
