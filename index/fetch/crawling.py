from index.fetch.links import outlinks, robots_rules

__all__ = ["outlinks", "robots_rules"]
