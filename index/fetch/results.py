from index.fetch.fetcher import Fetched, Known, Unfetched

__all__ = ["Fetched", "Known", "Unfetched"]
