"""Interviews: checking what a spec means, one question at a time."""
