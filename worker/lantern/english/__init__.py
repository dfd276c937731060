"""Every phrase that Lantern says, by id. tests/test_english.py checks them against the code."""
