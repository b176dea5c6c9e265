"""The worktrees that Foxroom makes: preparing them, running commands in them, and changing their branch."""
