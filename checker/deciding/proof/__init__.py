"""Proof by algebra that an equality holds for all values and sizes. Importing its modules imports sympy."""
