"""Reading and typing into panes by hand."""
