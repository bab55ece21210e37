"""How often a model finds the genres of texts that people sorted into CORE's registers."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from genrebase.errors import UserError
from genresift.corpus import RegisteredText
from genresift.evaluation.judge import Judge
from genresift.evaluation.report import Row, Section, figures
from genresift.registers import REGISTERS

_TAGS_COUNTED = 2
_NOTE = "A text is found if a genre of its register is among its first two tags."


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
        Section("registers", "Recall by register", _recalls("register", by_register), _NOTE),
        Section("languages", "Recall by language", _recalls("language", by_language)),
        figures("summary", f"{len(texts):,} texts", summary),
    ]


def _recalls(heading: str, found: dict[str, list[bool]]) -> list[Row]:
    return [
        {heading: name, "texts": len(found[name]), "recall": fmean(found[name])}
        for name in sorted(found, key=str.lower)
    ]
