"""A page as named features, in groups."""
