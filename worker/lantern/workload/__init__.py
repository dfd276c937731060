"""Files of statements: reading them, timing them, and spreading them over connections."""
