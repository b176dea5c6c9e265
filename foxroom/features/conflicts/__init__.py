"""Seeing which worktrees and branches would conflict, by a real merge, and telling their agents early."""
