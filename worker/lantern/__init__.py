"""Lantern tells query plans in English."""

__version__ = "0.2.0"
