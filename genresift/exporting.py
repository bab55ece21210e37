from genresift.exports import save_entries

__all__ = ["save_entries"]
