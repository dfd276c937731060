"""HYBRID JOIN and HYBRID UNION, rewritten as SQL that PostgreSQL can run.

sqlglot finds the tokens and reads the FROM items. The user's expressions are only moved, never
printed again from a tree, because that would change some of them.
"""
