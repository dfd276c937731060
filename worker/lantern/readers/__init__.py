"""Plans from every format that people save them in, a module per format."""
