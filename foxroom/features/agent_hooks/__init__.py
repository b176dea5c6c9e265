"""Answering the hooks of agent CLIs."""
