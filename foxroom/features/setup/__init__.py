"""Setting up agent CLIs, bringing a set-up up to date, and taking it out."""
