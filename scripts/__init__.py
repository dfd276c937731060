"""What the make targets run. Standard library only: it works before anything is installed."""
