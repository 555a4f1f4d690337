"""Scalar terms, the small worlds in which they have values, and comparing them there."""
