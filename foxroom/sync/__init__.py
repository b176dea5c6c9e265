"""Keeping the rooms in git: init, commit, merge and sync."""
