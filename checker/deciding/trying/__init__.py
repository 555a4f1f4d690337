"""One claim, tried under every reasonable reading."""
