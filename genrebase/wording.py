"""Phrases that the command line and the search page share."""


def counted(number: int, noun: str) -> str:
    """Return "1 page" or "1,200 pages"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
