"""Labels pages with the open-set cascade, so that their URLs can train LIB."""

from collections.abc import Sequence

from sklearn.pipeline import make_pipeline

from genresift.evaluation.metrics import marks
from genresift.evaluation.samples import pages_of, subsample, with_pages
from genretagger.training.examples import Example
from pagegenre.cascade import OpenSetCascade
from pagegenre.page import Page
from pagegenre.vectorizer import PageVectorizer


class Labeller:
    """It never reads a URL: LIB would only learn back what the URL had already said."""

    def __init__(self, examples: Sequence[Example]) -> None:
        teachers = subsample(with_pages(examples), len(examples))
        self._genres = sorted({genre for example in teachers for genre in example.genres})
        vectorizer = PageVectorizer(sources=("text", "wording", "markup"), max_shares=10_000)
        labels = marks((example.genres for example in teachers), self._genres)
        self._pipeline = make_pipeline(vectorizer, OpenSetCascade()).fit(pages_of(teachers), labels)

    def label(self, pages: Sequence[Page]) -> list[str | None]:
        """Return each page's genre, or None where no classifier accepts it."""
        rows = self._pipeline.predict(pages)
        return [self._genres[row.argmax()] if row.any() else None for row in rows]
