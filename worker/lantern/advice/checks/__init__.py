"""The checks of PostgreSQL's plans. Every function here that has `@check` is run."""
