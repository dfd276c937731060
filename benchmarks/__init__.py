"""`make bench`: what each of Lantern's interfaces costs, as ratios within one run."""
