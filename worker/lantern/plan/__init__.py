"""One plan tree for every engine, its expressions, and its row and time accounting."""
