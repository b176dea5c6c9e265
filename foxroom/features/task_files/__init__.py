"""The YAML files of tasks and plans, and hand edits of them."""
