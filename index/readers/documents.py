from pagefiles.documents import is_html as is_html
from pagefiles.documents import response_record as response_record
