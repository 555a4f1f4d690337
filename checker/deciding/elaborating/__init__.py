"""A document → what each of its symbols is, settled once from declarations, words and usage."""
