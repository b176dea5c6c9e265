"""Epics, with their milestones, stories and delivery log."""
