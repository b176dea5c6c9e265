"""Starting, watching, restoring and stopping agents."""
