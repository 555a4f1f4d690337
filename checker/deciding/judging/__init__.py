"""A chain's steps: which are claims, what the others give, and which row is to blame."""
