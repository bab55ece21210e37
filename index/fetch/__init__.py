"""Fetching pages for `genresift add`: the only code that goes online.

`client` makes one guarded request, `visitor` a polite series of them for one address, and
`fetcher` visits many addresses at once, following sitemaps and crawls.
"""
