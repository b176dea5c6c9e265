"""Following up on members who have gone quiet."""
