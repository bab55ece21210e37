"""Readers for what people bring: records, saved pages, archives and lists of links.

`sources.read_source` is the way in. Nothing here touches the network.
"""
