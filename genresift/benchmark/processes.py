from genresift.benchmark.measures import Run, run

__all__ = ["Run", "run"]
