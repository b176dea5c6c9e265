"""Tasks and stories together: what is ready, what depends on what, and who holds what."""
