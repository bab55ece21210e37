"""The text of a PDF, by PDFium."""

import re
from contextlib import closing
from typing import NamedTuple

from genrebase.errors import RecordError, TooLargeError
from index.readers.limits import MAX_PDF_PAGES
from index.readers.streams import check_length

# PDFium puts a mark in place of most hyphens that end a line.
_SPLIT_WORD = re.compile(r"[\ufffe\x02]\n?|\xad\s?|(?<=[^\W\d_])[-‐] ?\n(?=[a-zß-ÿа-я])")


class PdfText(NamedTuple):
    title: str
    text: str


def pdf_text(data: bytes) -> PdfText:
    """This has no limit of time or memory of its own, so call it by `run_isolated`."""
    import pypdfium2
    from pypdfium2.raw import FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY

    pages, length = [], 0
    try:
        with closing(pypdfium2.PdfDocument(data)) as document:
            if len(document) > MAX_PDF_PAGES:
                raise TooLargeError(f"The PDF has more than {MAX_PDF_PAGES:,} pages.")
            for page in document:
                with closing(page):
                    pages.append(page.get_textpage().get_text_range())
                length += len(pages[-1])
                check_length(length)
            try:
                title = document.get_metadata_value("Title")
            except UnicodeError:
                title = ""
    except pypdfium2.PdfiumError as error:
        if error.err_code in (FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY):
            raise RecordError("The PDF is encrypted, and needs a password to open.") from None
        raise RecordError("The PDF is damaged.") from None
    text = _SPLIT_WORD.sub("", "\n\n".join(pages).replace("\r\n", "\n").replace("\0", ""))
    if not text.strip():
        raise RecordError("The PDF holds no text; it may be a scan.")
    return PdfText(title.strip(), text)
