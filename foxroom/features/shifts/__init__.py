"""Shifts: agents work on their own, within a budget of time and turns."""
