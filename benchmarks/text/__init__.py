"""Text models: python -m benchmarks.text {f1,speed} TRAIN TEST.

The files are CSV, perhaps gzipped: a header, then a text and its attributes on each row.
"""
