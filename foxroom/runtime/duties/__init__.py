"""What the loop does by the clock: reminders, nudges, shifts, and looking after agents."""
