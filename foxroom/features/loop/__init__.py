"""The loop, which delivers, syncs and does what is due by the clock."""
