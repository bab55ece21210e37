"""How well a model tags pages, search results, listed URLs and texts with a CORE register."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import average_precision_score

from genrebase.errors import RecordError, UserError
from genrebase.workers import Workers
from genresift.corpus import REGISTERS, RegisteredText, owner
from genresift.evaluation.charts import Chart, dot_chart
from genresift.evaluation.lenses import evaluate_lenses
from genresift.evaluation.metrics import (
    Marks,
    calibration_error,
    interval,
    marks,
    micro_f1,
    quality,
    resampled,
)
from genresift.evaluation.report import Row, Section, figures
from genresift.terminal import warn
from genretagger.evidence import Evidence, cut_url, snippet_of
from genretagger.records import Record
from genretagger.tagger import Tagger
from genretagger.tagging import Tagging
from genretagger.training.examples import Example
from genretagger.training.train import Trained

Shown = Callable[[Record], Record]

_BATCH = 32
_PARTIAL_VIEWS: dict[str, Shown] = {
    "without the URL": lambda record: replace(record, url=None),
    "with only the URL's host": lambda it: replace(it, url=it.url and cut_url(it.url)),
    "from the URL alone": lambda record: Record(url=record.url),
}
_MEASURES = ("precision", "recall", "F1")
_MIN_RECORDS_OF_A_LANGUAGE = 20
_TAGS_COUNTED = 2
_REGISTERS_NOTE = "A text is found if a genre of its register is among its first two tags."
_VOTERS_NOTE = (
    "Average precision, the mean over genres. A voter is left out by giving every record its mean "
    "score, with nothing refitted. The encoder is here asked about every record."
)


@dataclass(frozen=True)
class Judge:
    """A tagger on trial. A record left with nothing to go on gets no genre, and counts as wrong."""

    tagger: Tagger
    jobs: int

    def tag(self, records: Iterable[Record], shown: Shown | None = None) -> list[Tagging]:
        given = list(records)
        tasks = ((given[start : start + _BATCH], shown) for start in range(0, len(given), _BATCH))
        with Workers(self.tagger, self.jobs) as workers:
            return [tagging for batch in workers.map(_tag, tasks) for tagging in batch]

    def verdicts(self, examples: Sequence[Example], genres: list[str], shown: Shown) -> Marks:
        taggings = self.tag((example.record for example in examples), shown)
        return marks((tagging.genres for tagging in taggings), genres)

    def labels(self, examples: Sequence[Example]) -> tuple[list[str], Marks]:
        """Return the model's genres that the examples have, and which has which."""
        given = [self.tagger.genres.tidy(example.genres) for example in examples]
        if lacking := sorted({name for row in given for name in row} - {*self.tagger.genres.names}):
            warn(f"Left out, as the model lacks them: {', '.join(lacking)}.")
        genres = [name for name in self.tagger.genres.names if any(name in row for row in given)]
        if not genres:
            raise UserError("None of the records has a genre.")
        return genres, marks(given, genres)

    def calibration(self, examples: Sequence[Example], taggings: list[Tagging]) -> Row:
        genres = self.tagger.genres
        truth = marks((genres.tidy(example.genres) for example in examples), genres.names)
        scores = np.array([list(tagging.scores.values()) for tagging in taggings])
        return {"calibration error above 0.1": calibration_error(truth, scores)}

    def false_alarms(self, genres: list[str], taggings: list[Tagging]) -> Row:
        """Measure the genres that no example has, and that F1 therefore leaves out."""
        absent = [name for name in self.tagger.genres.names if name not in genres]
        rates = marks((tagging.genres for tagging in taggings), absent).mean(axis=0)
        return {f"% wrongly {name}": 100 * rate for name, rate in zip(absent, rates, strict=True)}


def evaluate_pages(judge: Judge, pages: Sequence[Example]) -> tuple[list[Section], Chart]:
    """Return Vidulin et al.'s Table 5 for each classifier, a summary and a chart."""
    genres, truth = judge.labels(pages)
    taggings = judge.tag(page.record for page in pages)
    predicted = {
        "LIB": marks((tagging.votes["lib"] for tagging in taggings), genres),
        "AdaBoost": marks((tagging.votes["adaboost"] for tagging in taggings), genres),
        "verdict": marks((tagging.genres for tagging in taggings), genres),
    }
    tables = {name: _per_genre(genres, truth, predicted[name], pages) for name in predicted}
    verdict = quality(truth, predicted["verdict"])
    by_url = quality(truth, judge.verdicts(pages, genres, _PARTIAL_VIEWS["from the URL alone"]))
    summary = {
        **{f"{name}, macro-F1": rows[-1]["F1"] for name, rows in tables.items()},
        "verdict, macro precision": verdict.precision.mean(),
        f"verdict, worst F1 ({genres[verdict.f1.argmin()]})": verdict.f1.min(),
        "verdict, micro-F1": micro_f1(truth, predicted["verdict"]),
        **_by_language(pages, truth, predicted["verdict"]),
        **judge.calibration(pages, taggings),
        "verdict from the URL alone, macro-F1": by_url.f1.mean(),
        **judge.false_alarms(genres, taggings),
    }
    sections = [Section(name.lower(), f"{name} (Table 5)", rows) for name, rows in tables.items()]
    note = "Intervals are bootstrapped by site. Pages without a URL count against LIB."
    sections.append(
        figures("summary", f"{len(pages):,} pages, {len(genres)} genres", summary, note)
    )
    chart = dot_chart(
        "F1 by genre, with the verdict's 95% interval",
        [row["genre"] for row in tables["verdict"]],
        {name: [row["F1"] for row in rows] for name, rows in tables.items()},
        [row["F1, 95%"] for row in tables["verdict"]],
    )
    return sections, chart


def evaluate_results(
    judge: Judge, results: Sequence[Example], key: str, trained_on: Sequence[Example]
) -> list[Section]:
    """Tag results, or pages as an engine would show them, whole and with parts hidden."""
    genres, truth = judge.labels(results)
    results = [replace(result, record=_as_result(result.record)) for result in results]
    taggings = judge.tag(result.record for result in results)
    predicted = marks((tagging.genres for tagging in taggings), genres)
    summary: Row = {"micro-F1": micro_f1(truth, predicted)} | _by_language(
        results, truth, predicted
    )
    for name, shown in _PARTIAL_VIEWS.items():
        summary[f"micro-F1, {name}"] = micro_f1(truth, judge.verdicts(results, genres, shown))
    if trained_on:
        seen = {owner(example.record) for example in trained_on}
        new = np.array([owner(result.record) not in seen for result in results])
        summary[f"micro-F1, the {new.sum():,} on unseen sites"] = micro_f1(
            truth[new], predicted[new]
        )
    summary |= judge.calibration(results, taggings) | judge.false_alarms(genres, taggings)
    lenses = [evaluate_lenses(judge.tagger.genres, results, taggings)] if key == "results" else []
    title = f"{len(results):,} {key.replace('_', ' ')}"
    return [
        Section(
            f"{key}_by_genre", f"{title}, by genre", _per_genre(genres, truth, predicted, results)
        ),
        figures(key, title, summary),
        *lenses,
    ]


def held_out_scores(trained: Trained) -> Section:
    model, truth, predicted = trained
    _, *scores = quality(truth, predicted)
    rows: list[Row] = [
        {"label": genre, "records": int(count)} | dict(zip(_MEASURES, values, strict=True))
        for genre, count, *values in zip(model.genres, truth.sum(axis=0), *scores, strict=True)
        if count
    ]
    means = {name: fmean(row[name] for row in rows) for name in _MEASURES}
    micro = micro_f1(truth, predicted)
    note = f"Micro-F1 is {micro:.3f}. Each record was judged by voters that had not seen it."
    rows.append({"label": "AVERAGE", "records": len(truth)} | means)
    return Section("held_out", "Held-out scores", rows, note)


def evaluate_lists(judge: Judge, listed: Sequence[Example]) -> list[Section]:
    """A list gives a URL one of its genres, not all, so only recall means anything."""
    genres, truth = judge.labels(listed)
    recall = quality(
        truth, judge.verdicts(listed, genres, _PARTIAL_VIEWS["from the URL alone"])
    ).recall
    rows = [
        {"genre": genre, "URLs": int(count), "recall": share}
        for genre, count, share in zip(genres, truth.sum(axis=0), recall, strict=True)
    ]
    return [Section("lists", "Recall on listed URLs", rows)]


def evaluate_registers(judge: Judge, texts: Sequence[RegisteredText]) -> list[Section]:
    """A register names only some of a text's genres, so only recall means anything."""
    taggings = judge.tag(text.record for text in texts)
    by_register: defaultdict[str, list[bool]] = defaultdict(list)
    by_language: defaultdict[str, list[bool]] = defaultdict(list)
    for text, tagging in zip(texts, taggings, strict=True):
        for code in text.codes & REGISTERS.keys():
            if counted := set(REGISTERS[code].counted.split()):
                is_found = not counted.isdisjoint(tagging.genres[:_TAGS_COUNTED])
                by_register[code].append(is_found)
                by_language[text.language or "unknown"].append(is_found)
    if not by_register:
        raise UserError("None of the records has a `register` that matches a genre.")
    named = [(t.language, g.language) for t, g in zip(texts, taggings, strict=True) if t.language]
    summary: Row = {
        "mean recall by register": fmean(map(fmean, by_register.values())),
        "% with no tag": 100 * fmean(not tagging.genres for tagging in taggings),
        "% pornographic": 100 * fmean("pornographic" in tagging.genres for tagging in taggings),
    }
    if named:
        summary["language told rightly"] = fmean(given == told for given, told in named)
    return [
        Section(
            "registers", "Recall by register", _recalls("register", by_register), _REGISTERS_NOTE
        ),
        Section("languages", "Recall by language", _recalls("language", by_language)),
        figures("summary", f"{len(texts):,} texts", summary),
    ]


def evaluate_voters(judge: Judge, examples: Sequence[Example], key: str) -> Section:
    """Measure the voters of the stacker that most of the examples go to."""
    model = judge.tagger.model
    evidence = [Evidence.of(example.record, example.record.parse()) for example in examples]
    verdicts = model.judge(evidence, max_doubt=0)
    stackers = [id(verdict.stacker) for verdict in verdicts]
    rows = np.flatnonzero(np.array(stackers) == max(set(stackers), key=stackers.count))
    stacker = verdicts[rows[0]].stacker
    genres, truth = judge.labels([examples[row] for row in rows.tolist()])
    columns = [model.genres.index(genre) for genre in genres]
    votes = np.array([verdicts[row].votes for row in rows])

    def precision(scores: NDArray[np.float64]) -> float:
        return fmean(map(average_precision_score, truth.T, scores[:, columns].T))

    whole = precision(stacker.probabilities(votes))
    table: list[Row] = [{"voter": "the verdict", "alone": whole}]
    for place, name in enumerate(stacker.voters):
        silenced = votes.copy()
        silenced[:, place] = votes[:, place].mean(axis=0)
        loss = whole - precision(stacker.probabilities(silenced))
        table.append({"voter": name, "alone": precision(votes[:, place]), "lost without it": loss})
    title = f"Voters on {len(rows):,} {key} with the clues {', '.join(stacker.clues)}"
    return Section(key, title, table, _VOTERS_NOTE)


def _recalls(heading: str, found: dict[str, list[bool]]) -> list[Row]:
    return [
        {heading: name, "texts": len(found[name]), "recall": fmean(found[name])}
        for name in sorted(found, key=str.lower)
    ]


def _per_genre(
    genres: list[str], truth: Marks, predicted: Marks, examples: Sequence[Example]
) -> list[Row]:
    scores = dict(zip(("accuracy", *_MEASURES), quality(truth, predicted), strict=True))
    weights = resampled([example.group for example in examples])
    f1 = np.where(weights @ truth > 0, quality(truth, predicted, weights).f1, np.nan)
    rows: list[Row] = [
        {"genre": genre, "records": int(truth[:, column].sum())}
        | {name: values[column] for name, values in scores.items()}
        | {"F1, 95%": interval(f1[:, column])}
        for column, genre in enumerate(genres)
    ]
    average: Row = {"genre": "AVERAGE", "records": len(truth)}
    average |= {name: values.mean() for name, values in scores.items()}
    return [
        *rows,
        average | {"F1, 95%": interval(np.nanmean(f1[~np.isnan(f1).all(axis=1)], axis=1))},
    ]


def _by_language(examples: Sequence[Example], truth: Marks, predicted: Marks) -> Row:
    """Score the examples in English, in any other language, and in each of the commoner ones."""
    counts = Counter(example.language for example in examples if example.language)
    others = [language for language, _ in counts.most_common() if language != "en"]
    parts = {"English": ["en"], "other languages": others} | {
        language: [language]
        for language in others
        if counts[language] >= _MIN_RECORDS_OF_A_LANGUAGE
    }
    rows = {name: np.array([e.language in part for e in examples]) for name, part in parts.items()}
    return {
        f"micro-F1, the {marked.sum():,} in {name}": micro_f1(truth[marked], predicted[marked])
        for name, marked in rows.items()
        if marked.any()
    }


def _as_result(record: Record) -> Record:
    page = record.parse()
    return Record(url=record.url, title=page.title, snippet=snippet_of(page)) if page else record


def _tag(tagger: Tagger, task: tuple[list[Record], Shown | None]) -> list[Tagging]:
    records, shown = task
    answers = tagger.tag_all(list(map(shown, records)) if shown else records)
    nothing = Tagging.empty(None, None, tagger.genres.names, "page")
    return [nothing if isinstance(answer, RecordError) else answer for answer in answers]
