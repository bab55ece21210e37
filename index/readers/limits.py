"""How much the readers take. Sizes count bytes after decompression."""

MAX_DOCUMENT_BYTES = 50_000_000
MAX_LIST_BYTES = 100_000_000
# Room for the largest page even when JSON spells every character as \uXXXX.
MAX_LINE_CHARS = 64_000_000
MAX_PDF_PAGES = 3_000
MAX_PDF_PAGE_BYTES = 10_000_000
# Rendering is slow, so longer Markdown is taken as plain text.
MAX_MARKDOWN_CHARS = 300_000
