from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st

from index.engine import analysis
from index.library import Library
from tests.index.pages import page


def marked(library, text, query, title=None):
    library.add(page("a", text, title=title))
    [hit] = library.search(query).hits
    library.remove(urls=[hit.key])
    return "".join(f"[{run}]" if lit else run for run, lit in hit.snippet.pieces())


def test_the_words_are_marked_as_the_page_spells_them(library):
    text = "“Gulls,” she said.\n\nOne <b>gull</b> flew."
    assert marked(library, text, "gull") == "“[Gulls],” she said. One <b>[gull]</b> flew."


def test_the_heading_is_not_repeated_and_lines_are_kept_apart(library):
    text = "Low Tide\nBy the pier\nThe sea has\ngone out"
    assert (
        marked(library, text, "tide", "Low tide | Verses") == "By the pier · The sea has gone out"
    )


def test_a_sign_stays_with_its_word(library):
    assert marked(library, "Bicycle\n£429 in stock", "bicycle", "Bicycle") == "£429 in stock"


def test_a_phrase_is_marked_only_where_it_is_whole(library):
    assert marked(library, "the end of the pier", '"the pier"') == "the end of [the] [pier]"
    assert marked(library, "東京都の天気", "京都") == "東[京都]の天気"


def test_the_stretch_with_most_of_the_words_is_quoted(library):
    text = "tide " + "and so on " * 50 + "until the tide met the moon " + "and so forth " * 50
    snippet = marked(library, text, "tide moon")
    assert snippet.startswith("… ")
    assert snippet.endswith(" …")
    assert "until the [tide] met the [moon] and" in snippet


def test_a_snippet_starts_at_a_sentence_or_a_whole_word(library):
    filler = "and so on " * 9
    assert marked(library, filler + "it ends. Then the tide", "tide") == "… Then the [tide]"
    text = filler + "I've been to see the high tide"
    assert marked(library, text, "tide") == "… been to see the high [tide]"


def test_a_megabyte_long_word_does_not_crowd_out_the_match(library):
    snippet = marked(library, "x" * 1_000_000 + " " + "=" * 5000 + " tide", "tide")
    assert snippet == "x" * 36 + "… [tide]"


def test_a_number_is_marked_whole_however_it_is_written(library):
    assert marked(library, "Costs 25,000 now", "25000") == "Costs [25],[000] now"
    assert marked(library, "Costs 25000 now", "25,000") == "Costs [25000] now"


def test_the_words_of_every_copy_are_found_and_quoted_from_their_copy(library):
    texts = {2020: "Honey cake\nAnd tea", 2021: "Rye bread\nAnd tea", 2022: "Soup\nAnd tea"}
    for year, text in texts.items():
        library.add(replace(page("a", text), captured=f"{year}-06-01T00:00:00Z"))
    for query, year, snippet in [("honey", 2020, "Honey cake"), ("soup rye", 2021, "Rye bread")]:
        [hit] = library.search(query, match="all").hits
        assert (hit.snippet.text, hit.copy.earlier) == (snippet, True)
        assert library.read(hit.key, hit.copy.id).text == texts[year]
    assert library.search("tea").hits[0].copy is None
    library.restore(hit.key, hit.copy.id)
    assert library.search("rye").hits[0].copy is None
    assert not library.search("soup").hits[0].copy.earlier


def test_highlights_are_the_word_in_any_text(tmp_path, tagger):
    pieces = [" tides ", "\n", "é", "天", "\u0301", "c++", "e-mail", " so, on" * 80]

    @settings(max_examples=100)
    @given(st.lists(st.sampled_from(pieces) | st.text(max_size=9)))
    def check(before):
        library.add(page(str(number := library.count()), "".join(before) + " tide"))
        [hit] = library.search(f"tide site:example.com/{number}").hits
        marks = [run for run, is_marked in hit.snippet.pieces() if is_marked]
        assert "".join(run for run, _ in hit.snippet.pieces()) == hit.snippet.text
        assert marks
        assert {analysis.fold(mark) for mark in marks} <= {"tide", "tides"}

    with Library(tmp_path, tagger) as library:
        check()
