from genresift.benchmark import measures
from genresift.benchmark.measures import helpers_milliseconds

__all__ = ["Figure", "helpers_milliseconds"]


def Figure(name: str, value: float | None, unit: str, **_: object) -> measures.Figure:
    return measures.Figure(name, value, unit)
