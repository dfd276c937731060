"""The POEM store of operators and their wording, and POOL, the language that edits it."""
