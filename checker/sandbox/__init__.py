"""Runs student code apart from the judge."""
