"""Training Lantern's models. Only this package imports torch, which the `train` extra brings."""
