"""Who may speak: the modes of a room."""
