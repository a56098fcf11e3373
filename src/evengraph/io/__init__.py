"""Files: tables, graph folders and saved models."""
