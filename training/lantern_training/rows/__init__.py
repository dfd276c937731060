"""Training Naru on a table."""
