"""Text models, which read a document beside a row and find the row's missing cells in it."""
