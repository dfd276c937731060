"""POOL, the language that reads and edits the store, compiled to parameterised SQL."""
