"""The page's own English."""

from pathlib import Path

from lantern.phrasebook import load_phrases

PHRASES = load_phrases(Path(__file__).with_name("phrases.yaml"))
