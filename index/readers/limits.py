"""How much the readers take. Sizes count bytes after decompression.

A document's parser also runs under the limits of time and memory in `genrebase.isolation`.
"""

MAX_DOCUMENT_BYTES = 50_000_000
MAX_LIST_BYTES = 100_000_000
MAX_LIST_LINES = 2_000_000
# A list may have this many faults or lines without a link, and ten more for each of its links.
MAX_NON_LINKS = 20_000
# Room for a saved article in a cell.
MAX_ROW_CHARS = 10_000_000
# Room for the largest page even when JSON spells every character as \uXXXX.
MAX_LINE_CHARS = 64_000_000
MAX_FOLDER_DEPTH = 200
MAX_PDF_PAGES = 3_000
# Rendering is slow, so longer Markdown is taken as plain text.
MAX_MARKDOWN_CHARS = 300_000
