"""Reads mathematics, decides each step, and marks exercises."""
