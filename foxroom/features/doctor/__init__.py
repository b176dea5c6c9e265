"""Finding what is wrong with a clone."""
