"""What runs in an agent CLI's hooks."""
