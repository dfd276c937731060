"""Edits of the user's statement that give the same rows."""
