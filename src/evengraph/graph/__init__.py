"""The graph, its column roles, its features as numbers, and splits of its nodes."""
