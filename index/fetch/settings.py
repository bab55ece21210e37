from index.fetch.fetcher import FetchSettings

__all__ = ["FetchSettings"]
