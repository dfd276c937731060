"""Teaching a pretrained encoder to find a row's masked cells in a text."""
