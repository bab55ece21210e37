from pagefiles.streams import decode_text


class TextFile:
    def __init__(self, data: bytes) -> None:
        self.lines = decode_text(data).splitlines
