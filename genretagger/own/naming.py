"""What an own genre may be called."""

import re
import unicodedata

from genrebase.errors import RecordError

MAX_NAME_CHARS = 30

# Commas, colons and quotation marks would break a query or a list of genres.
_PUNCTUATION = "-&+#.'’()/"


def proper_name(typed: str) -> str:
    """Return the name whose label is nearest to what was typed: `trip-report` for "Trip Report".

    A word such as "API" keeps its capitals.
    """
    words = re.findall(r"[^\s_-]+", unicodedata.normalize("NFC", typed))
    name = "-".join(word.lower() if word[1:] == word[1:].lower() else word for word in words)
    if not (name[:1].isalnum() and len(name) <= MAX_NAME_CHARS and all(map(_is_allowed, name))):
        raise RecordError(
            f"A genre's name starts with a letter or digit, and has at most {MAX_NAME_CHARS} "
            f"letters, digits, spaces and {' '.join(_PUNCTUATION)}"
        )
    return name


def _is_allowed(character: str) -> bool:
    return character in _PUNCTUATION or unicodedata.category(character)[0] in "LMN"
