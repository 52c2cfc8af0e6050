import unicodedata

import pytest

from textseam.errors import SetupError
from textseam.segmentation.hybrid import Thesaurus

LINES = "# pets\nDog\tcanine\tpet\n개\tcanine\n\ncanine\tanimal\nanimal\tliving thing\n"


@pytest.mark.parametrize(
    "saved",
    [
        LINES,
        "\ufeff" + LINES.replace("\n", "\t\r\n"),
        unicodedata.normalize("NFD", LINES),
        LINES.replace("pet\n", '"pet"\n'),
    ],
)
def test_a_word_has_its_senses_and_all_their_hypernyms(tmp_path, saved):
    (tmp_path / "own.tsv").write_bytes(saved.encode())
    thesaurus = Thesaurus.load(tmp_path / "own.tsv")
    assert thesaurus.attributes("dog") == {"canine", "pet", "animal", "living thing"}
    assert thesaurus.attributes("개") == thesaurus.attributes("canine") == {"canine", "animal", "living thing"}
    assert thesaurus.attributes("stone") == {"stone"}


def test_a_folder_with_headed_tables(tmp_path):
    (tmp_path / "lemmas.tsv").write_text("lemma\tpos\tconcepts\nbank\tn\t1-n 2-n\nbank\tv\t3-v\n")
    (tmp_path / "hypernyms.tsv").write_text("concept\thypernyms\tlabel\n1-n\t4-n\tslope\n4-n\t\tland\n")
    assert Thesaurus.load(tmp_path).attributes("bank") == {"1-n", "2-n", "3-v", "4-n"}


def test_a_cycle_is_harmless():
    assert Thesaurus({"egg": ["hen"], "hen": ["egg"]}).attributes("egg") == {"egg", "hen"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "cannot read"),
        (b"", "has no entry"),
        (b"dog\tanimal\ncat,animal\n", "line 2: put a tab"),
        (LINES.encode("cp949"), "UTF-8"),
        (LINES.encode("utf-16"), "UTF-8"),
    ],
)
def test_a_bad_file_is_explained(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "own.tsv").write_bytes(content)
    with pytest.raises(SetupError, match=cause):
        Thesaurus.load(tmp_path / "own.tsv")


def test_a_header_may_follow_comments_and_blank_lines(tmp_path):
    (tmp_path / "own.tsv").write_text("# ours\n\nlemma\tpos\tconcepts\nbank\tn\t1-n 2-n\n")
    assert Thesaurus.load(tmp_path).attributes("bank") == {"1-n", "2-n"}
