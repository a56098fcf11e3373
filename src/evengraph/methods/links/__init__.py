"""Link prediction: scoring pairs, finding candidates, and the trainer."""
