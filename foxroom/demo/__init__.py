"""`foxroom demo`: a tour in a scratch folder. It runs the command line as a user would."""
