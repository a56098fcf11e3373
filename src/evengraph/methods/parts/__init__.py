"""One file for each method. Every module here is imported, and its parts are then listed."""
