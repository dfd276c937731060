"""HYBRID JOIN and HYBRID UNION, rewritten as SQL that PostgreSQL can run, and the
text models that it calls.

sqlglot finds the tokens and reads the FROM items. The user's expressions are only moved, never
printed again from a tree, because that would change some of them.
"""
