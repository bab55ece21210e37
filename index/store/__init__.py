"""The SQLite store, which is the truth. All SQL about pages is here."""
