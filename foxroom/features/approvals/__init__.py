"""Agents' requests for permission. They are local state, and only a person on this machine answers them."""
