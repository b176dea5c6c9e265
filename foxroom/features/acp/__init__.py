"""Agents that speak the Agent Client Protocol. A host in their pane brings them messages; nothing is typed or read."""
