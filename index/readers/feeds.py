from index.readers.lists import feed_items as feed_items
from index.readers.lists import is_feed as is_feed
