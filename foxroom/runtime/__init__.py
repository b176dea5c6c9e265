"""What waits, keeps running or starts other programs: the loop, deliveries, agents and their hooks."""
