import json
import os

import pytest

from genrebase.errors import UserError
from pagefiles.fields import Fields
from pagefiles.tables import read_tables


def test_a_folder_gives_each_rows_record_and_all_its_cells(tmp_path):
    for name, content in {
        "label=how%20to/a.csv": "Body,n\nSoak,1\nBoil,2,3\n",
        "label=__HIVE_DEFAULT_PARTITION__/b.jsonl": '{"body": "Hi", "n": [2]}',
        "_temporary/c.csv": "body\nNo\n",
        "README.md": "No",
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(content)
    hi, soak, bad = read_tables(str(tmp_path), Fields(text="body"))
    assert (hi.record.text, hi.cells) == ("Hi", {"body": "Hi", "n": [2], "label": None})
    assert (soak.record.text, soak.cells) == ("Soak", {"Body": "Soak", "n": "1", "label": "how to"})
    assert str(bad).endswith("a.csv:3: The row has 3 cells, and the header 2.")
    with pytest.raises(UserError, match="only 'body', 'n', 'label'"):
        list(read_tables(str(tmp_path), Fields()))
    with pytest.raises(UserError, match="is not CSV"):
        list(read_tables(str(tmp_path / "README.md"), Fields()))


@pytest.mark.skipif(os.name != "posix", reason="makes links")
def test_a_linked_folder_is_read_once(tmp_path):
    for name in ("in", "elsewhere"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "a.csv").write_text(f"text\n{name}\n")
    for name, target in {"more": "elsewhere", "twice": "elsewhere", "loop": "in"}.items():
        (tmp_path / "in" / name).symlink_to(tmp_path / target)
    rows = read_tables(str(tmp_path / "in"), Fields())
    assert [row.record.text for row in rows] == ["in", "elsewhere"]


@pytest.mark.parametrize("nest", ["metadata", "meta"])
def test_a_texts_address_is_found_in_its_metadata(tmp_path, nest):
    values = [{"text": "Soak", nest: {"url": "https://a.example/", "title": "Peas " * 99}}]
    values.append(values[0] | {"url": "https://b.example/"})
    (path := tmp_path / "a.json").write_text(json.dumps(values))
    rows = list(read_tables(str(path), Fields()))
    assert [row.record.url for row in rows] == ["https://a.example/", "https://b.example/"]
    assert Fields().unread(rows[0], set()) == []


def test_sparks_json_parts_are_a_folders_tables_and_their_description_is_not(tmp_path):
    for name in ("part-00000-c000.json", "dataset_info.json"):
        (tmp_path / name).write_text(json.dumps({"text": name}))
    [row] = read_tables(str(tmp_path), Fields())
    assert row.record.text == "part-00000-c000.json"
