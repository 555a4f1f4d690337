"""The chapter's models in numpy, written to be read beside the book."""
