"""Files → formulas → rows → trees."""
