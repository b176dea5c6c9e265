"""Sending, reading and acknowledging messages."""
