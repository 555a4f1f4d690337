"""What the chapter's symbols mean, one module a topic."""
