"""Published data sets by name: what they are, their download, and their formats."""
