"""Small sample pages on reserved example domains, with topics and judgements to search them by.

The pages were written, and the judgements labelled, by a model. All they report is fictional.
"""

import re
from pathlib import Path

from genretagger.records import Record

FOLDER = Path(__file__).parent

_CANONICAL = re.compile(r'<link rel="canonical" href="([^"]+)">')


def demo_records() -> list[Record]:
    """Return the pages, each with its file's name as its id and its canonical link as its URL."""
    records = []
    for path in sorted(FOLDER.glob("*.html")):
        html = path.read_text(encoding="utf-8")
        [url] = _CANONICAL.findall(html)
        records.append(Record(id=path.stem, url=url, html=html))
    return records
