"""What follows a claim: its worktree is brought up to date, takes over earlier work, and its owner is briefed."""
