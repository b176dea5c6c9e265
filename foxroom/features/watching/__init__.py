"""Watching a clone for changes."""
