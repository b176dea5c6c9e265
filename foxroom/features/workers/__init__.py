"""Commands and headless agents that answer mail."""
