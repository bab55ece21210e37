from pagegenre.page import MAX_DEPTH as MAX_DEPTH
from pagegenre.page import MAX_ELEMENTS as MAX_ELEMENTS
from pagegenre.page import MAX_PAGE_CHARS as MAX_PAGE_CHARS
from pagegenre.page import PageLimitError as PageLimitError
