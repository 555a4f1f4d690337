"""The diagnosis of a wrong step: the smallest edit of its source that makes it right."""
