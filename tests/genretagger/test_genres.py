import pytest

from genrebase.errors import UnknownGenreError
from genretagger.genres import STANDARD_GENRES, GenreList

GENRES = GenreList(genre.name for genre in STANDARD_GENRES)


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("Poetry", "poetry"),
        ("poems", "poetry"),
        ("prose fiction", "prose-fiction"),
        ("stories", "prose-fiction"),
        ("news", "journalistic"),
        ("FORUMS", "community"),
        ("Children's", "childrens"),
        (" how_to ", "how-to"),
    ],
)
def test_names_are_forgiving(typed, name):
    assert GENRES.resolve([typed]) == (name,)


def test_no_alias_is_claimed_by_two_genres():
    for genre in STANDARD_GENRES:
        assert GENRES.resolve([genre.name, *genre.nouns, *genre.aliases]) == (genre.name,)


def test_comma_lists_are_split_and_repeats_dropped():
    assert GENRES.resolve(["blog, news,", "journalistic"]) == ("blog", "journalistic")


def test_an_unknown_name_lists_the_valid_ones():
    with pytest.raises(UnknownGenreError, match=r"'sonnets'.*blog, childrens"):
        GENRES.resolve(["sonnets"])


def test_a_models_own_name_beats_an_alias():
    assert GenreList(["news", "journalistic"]).resolve(["News"]) == ("news",)
