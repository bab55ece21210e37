from index.readers.items import Link as Link
from index.readers.items import link_items as link_items
