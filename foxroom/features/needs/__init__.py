"""What needs you: one list, from which every row can be settled."""
