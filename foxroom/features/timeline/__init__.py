"""What holds for the entries of every feature."""
