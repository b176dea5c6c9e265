"""The mailbox, a room that takes any address."""
