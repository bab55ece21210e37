import pytest

from genrebase.errors import UserError
from genresift.evaluation.charts import dot_chart, save_chart

CHART = dot_chart("Shares", ["poetry"], {"rows": [0.5]})


@pytest.mark.parametrize("name", ["a.svg", "a.PNG", "a.pdf"])
def test_a_chart_replaces_only_a_chart(tmp_path, name):
    path = tmp_path / name
    save_chart(dot_chart("Earlier", ["blog"], {"rows": [1]}), path)
    earlier = path.read_bytes()
    save_chart(CHART, path)
    assert path.read_bytes() != earlier

    path.write_text("A drawing of my own")
    with pytest.raises(UserError, match="not a chart"):
        save_chart(CHART, path)
    assert path.read_text() == "A drawing of my own"
