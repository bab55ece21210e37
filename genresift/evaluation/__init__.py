"""Measures of quality: the product's own, and both papers' experiments."""
