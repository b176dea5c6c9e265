"""The fields that tasks, stories, epics and milestones share with their files."""
