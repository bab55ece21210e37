from pagefiles.streams import check_size as check_size
from pagefiles.streams import decode as decode
from pagefiles.streams import decode_text as decode_text
from pagefiles.streams import explaining_failures as explaining_failures
from pagefiles.streams import guarded as guarded
from pagefiles.streams import read_within as read_within
from pagefiles.streams import unpacked as unpacked
from pagefiles.streams import zstd as zstd
