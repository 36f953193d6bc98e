import pytest

from benchmarks.convert_btsk import convert
from benchmarks.figures import write_table


def test_the_published_matlab_files_convert_to_the_breeds_data_set(recorded_data, tmp_path):
    convert(recorded_data / "breeds/original", tmp_path)
    for name in ("label.csv", "truth.csv", "taxonomy.csv"):
        assert (tmp_path / name).read_text() == (recorded_data / "breeds" / name).read_text()


def test_a_table_replaces_only_its_own_place_on_the_page(tmp_path):
    page, text = (
        tmp_path / "page.md",
        "<!-- a -->\nold\n<!-- /a -->\n<!-- ab -->\nkept\n<!-- /ab -->",
    )
    page.write_text(text)
    write_table(tmp_path, "a", "new")
    assert page.read_text() == text.replace("old", "new")
    with pytest.raises(ValueError, match="0 pages"):
        write_table(tmp_path, "b", "new")
