"""Bringing in the tasks of beads, Backlog.md and GitHub."""
