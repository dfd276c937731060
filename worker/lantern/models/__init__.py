"""Trained models as the worker and the command use them. Nothing here needs torch."""
