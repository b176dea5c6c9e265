"""Bringing entries to members' panes, and deciding who is woken."""
