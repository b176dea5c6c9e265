"""`foxroom top`: one live screen to run a team from."""
