from hypothesis import example, given
from hypothesis import strategies as st

from pagegenre.terms import Terms, TermTable

GROUPS = st.dictionaries(
    st.sampled_from(["a", "b", "ab"]), st.lists(st.text(max_size=2), unique=True), min_size=1
)
PAGES = st.lists(st.lists(st.text(max_size=5), max_size=6), min_size=1, max_size=4)


def spelt(terms):
    """Return each occurrence's row and text, once its hash and length are seen to be the text's."""
    texts = list(map(terms.spell, range(len(terms.rows))))
    assert terms.hashes.tolist() == [Terms.of([[text]]).hashes[0] for text in texts]
    assert terms.lengths.tolist() == list(map(len, texts))
    return sorted(zip(terms.rows.tolist(), texts, strict=True))


@given(PAGES, st.integers(1, 3))
def test_runs_hash_as_their_joined_words_and_stay_on_their_page(pages, size):
    assert spelt(Terms.of(pages).runs(size)) == sorted(
        (row, " ".join(words[start : start + size]))
        for row, words in enumerate(pages)
        for start in range(len(words) - size + 1)
    )


@given(st.lists(st.text(max_size=8), max_size=4))
def test_grams_hash_as_their_characters_and_stay_on_their_page(texts):
    assert spelt(Terms.of_grams(texts, (3, 5))) == sorted(
        (row, text[start : start + size])
        for row, text in enumerate(texts)
        for size in (3, 5)
        for start in range(len(text) - size + 1)
    )


@given(PAGES)
def test_distinct_terms_are_counted_by_page(pages):
    assert Terms.of(pages).distinct(len(pages)).tolist() == [len(set(it)) for it in pages]


@given(GROUPS, GROUPS)
@example({"a": ["a", "b"], "b": ["a", "b"]}, {"ab": ["ab"]})
@example({"a": ["", "\0"]}, {"a": ["\0\0"]})
def test_terms_are_numbered_as_a_list_would_number_them(known, wanted):
    table = TermTable.of(known)
    listed = [(name, term) for name in known for term in known[name]]
    for name, terms in [*wanted.items(), *known.items()]:
        numbers = [listed.index((name, it)) if (name, it) in listed else -1 for it in terms]
        assert table.numbers(Terms.of([terms]).keys(name)).tolist() == numbers


def test_keys_are_those_that_saved_models_hold():
    assert TermTable.of({"word": ["tide"]}).keys.tolist() == [11049447591876432234]
