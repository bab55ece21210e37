"""Trains a model: voters first, then stackers on their out-of-fold scores."""
