"""The YAML files of tasks and plans: writing them, and reading what was edited by hand."""
