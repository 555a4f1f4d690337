"""A class's submissions → results and gradebooks."""
