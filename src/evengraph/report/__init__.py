"""A small document, and its views for the terminal and the browser."""
