"""The tagger's speed on one core, in processor time."""

import gc
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from bs4 import BeautifulSoup

from genrebase.errors import UserError
from genresift.benchmark.figures import Figure, cpu_milliseconds, helpers_milliseconds
from genretagger.records import Record
from genretagger.tagger import Tagger

_BATCH = 64
_TRANSFORMER = "FacebookAI/xlm-roberta-base"
_TRANSFORMER_TOKENS = 512

Work = Callable[[list[Record]], object]


def page_figures(tagger: Tagger, pages: Iterable[Record]) -> Iterator[Figure]:
    def soup(batch: list[Record]) -> list[str]:
        return [BeautifulSoup(record.html or "", "lxml").get_text() for record in batch]

    ours, theirs = _race(tagger, soup, pages)
    yield Figure("Genresift, parsing and all classifiers", ours, "ms/page")
    yield Figure("Beautiful Soup with lxml, text only", theirs, "ms/page")
    yield Figure("our speed against Beautiful Soup's", theirs / ours, "x", at_least=2)


def text_figures(tagger: Tagger, texts: list[Record]) -> Iterator[Figure]:
    try:
        import torch
        from transformers import AutoModel, AutoTokenizer
    except ImportError as error:
        raise UserError("Install the peer: pip install torch transformers.") from error
    torch.set_num_threads(1)
    split = AutoTokenizer.from_pretrained(_TRANSFORMER)
    network = AutoModel.from_pretrained(_TRANSFORMER)

    # One at a time is its quickest way on a processor, since there is no padding.
    @torch.inference_mode()
    def transformer(batch: list[Record]) -> None:
        for record in batch:
            tokens = split(
                record.text, truncation=True, max_length=_TRANSFORMER_TOKENS, return_tensors="pt"
            )
            network(**tokens)

    ours, theirs = _race(tagger, transformer, texts)
    yield Figure("Genresift, all classifiers", ours, "ms/text")
    yield Figure("xlm-roberta-base in PyTorch", theirs, "ms/text")
    yield Figure("our speed against xlm-roberta-base's", theirs / ours, "x", at_least=60)


def _race(tagger: Tagger, peer: Work, records: Iterable[Record]) -> tuple[float, float]:
    """Return our milliseconds for a record, and the peer's. They take turns, batch by batch."""

    def tag(batch: list[Record]) -> object:
        return tagger.tag_all(batch, one_core=True)

    sample = [Record(html="<p>A first page.", text="A first page.")]
    tagger.warm_up()
    tag(sample)
    peer(sample)
    ours, theirs, count = -helpers_milliseconds(), 0.0, 0
    records = iter(records)
    while batch := list(islice(records, _BATCH)):
        ours += cpu_milliseconds(tag, batch)
        theirs += cpu_milliseconds(peer, batch)
        count += len(batch)
        gc.collect()  # Or we would be timed freeing the peer's trees.
    return (ours + helpers_milliseconds()) / count, theirs / count
