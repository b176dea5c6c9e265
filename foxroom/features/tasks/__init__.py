"""Tasks and stories: one engine with two workflows."""
