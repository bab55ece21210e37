from index.readers.lists import is_sitemap as is_sitemap
from index.readers.lists import is_text_sitemap as is_text_sitemap
from index.readers.lists import sitemap_items as sitemap_items
