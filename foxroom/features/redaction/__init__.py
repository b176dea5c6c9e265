"""Redacting: hiding an entry's text and Foxroom's copies of it, and erasing them from a clone's files."""
