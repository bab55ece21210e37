"""Fetching pages for `genresift add`, and lists for `block`: the only code that goes online.

`client` makes one guarded request, `visitor` a polite series of them for one address, and
`fetcher` visits many addresses at once, following sitemaps, and the `links` of a crawl.
"""
