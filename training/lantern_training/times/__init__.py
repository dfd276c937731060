"""Training the two models of run times."""
