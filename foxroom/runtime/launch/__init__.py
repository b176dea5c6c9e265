"""Starting, restoring and ending agents."""
