from index.fetch.fetcher import SavedPages, _listed_links

__all__ = ["SavedPages", "_listed_links"]
