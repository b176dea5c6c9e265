"""Reviewing what commits add to the rooms, and tracing code back to its reasons."""
