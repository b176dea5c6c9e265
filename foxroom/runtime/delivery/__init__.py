"""Getting what waits for a member to their pane or their agent."""
