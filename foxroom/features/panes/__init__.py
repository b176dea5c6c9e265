"""Which terminal pane stands for which member."""
