"""A course and a student's answers → marks."""
