"""The user's pages: readers for what they bring, the store, the full-text index, search."""
