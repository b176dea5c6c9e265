"""Epics, with their milestones and delivery log. Their stories are work like any task, and are in `tasks`."""
