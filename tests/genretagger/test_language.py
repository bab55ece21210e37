import pytest
from hypothesis import given
from hypothesis import strategies as st

from genretagger.language import CODES, detect_languages

TEXTS = {
    "de": "Wir haben gestern einen langen Spaziergang durch den verschneiten Wald gemacht.",
    "en": "THE BRIDGE OVER THE RIVER WILL BE CLOSED UNTIL THE END OF THE MONTH.",
    "fi": "Silta on suljettu kuun loppuun asti, koska sitä korjataan.",
    "hi": "नदी पर बना पुल इस महीने के अंत तक बंद रहेगा।",
    "ja": "今日は森の中を長い時間散歩しました。",
    "sr": "Мост преко реке биће затворен до краја месеца, јер се поправља.",
}


@pytest.mark.parametrize(("code", "text"), TEXTS.items())
def test_a_sentence_is_enough(code, text):
    assert detect_languages([text]) == [code]


@given(st.lists(st.text() | st.sampled_from([*TEXTS.values()])))
def test_any_text_gets_a_code_or_none_whatever_its_neighbours(texts):
    assert {*detect_languages(texts)} <= {None, *CODES}
    assert detect_languages(texts) == [detect_languages([text])[0] for text in texts]
