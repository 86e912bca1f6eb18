"""Reading similarity datasets in their published layouts."""

import pytest

from tests.evaluation.support import read_dataset

RATED_PAIRS = [(f"a{index}", f"b{index % 9}", index / 2) for index in range(12)]


def format_simverb_line(index, first_word, second_word, rating):
    relation = ["NONE", "SYNONYMS", "HYPER/HYPONYMS"][index % 3]
    return f"{first_word}\t{second_word}\tV\t{rating}\t{relation}"


def format_hyperlex_line(index, first_word, second_word, rating):
    individual_ratings = " 3" * (index + 1)
    return f"{first_word} {second_word} N hyp-{index} {rating} {rating / 0.6} 1.5{individual_ratings}"


def format_multi_simlex_line(index, first_word, second_word, rating):
    optional_rating = rating if index % 2 else ""
    return f"{index},{first_word},{second_word},nouns,{rating - 1},{rating + 1},{optional_rating}"


def format_rare_words_line(index, first_word, second_word, rating):
    individual_ratings = f"\t{rating - 1}\t{rating + 1}" * (2 + index % 3)
    return f"{first_word}\t{second_word}\t{rating}{individual_ratings}"


@pytest.mark.parametrize(
    ("header", "format_line"),
    [
        ("", format_simverb_line),
        ("WORD1 WORD2 POS TYPE AVG_SCORE AVG_SCORE_0_10 STD SCORES..\n", format_hyperlex_line),
        ("ID,Word 1,Word 2,PoS,Annotator 1,Annotator 2,Annotator 3\n", format_multi_simlex_line),
        ("", format_rare_words_line),
    ],
    ids=["SimVerb", "HyperLex", "Multi-SimLex", "Rare Words"],
)
def test_read_dataset_detects_columns_of_published_layout(tmp_path, header, format_line):
    lines = [format_line(index, *row) + "\n" for index, row in enumerate(RATED_PAIRS)]
    (tmp_path / "dataset").write_text(header + "".join(lines))

    dataset = read_dataset("similarity", tmp_path / "dataset")

    assert [(*pair, rating) for pair, rating in zip(dataset.items, dataset.gold, strict=True)] == RATED_PAIRS


@pytest.mark.parametrize("last_line", ["2,,,", "2,e,f,", "2,e"])
def test_read_dataset_skips_unrated_last_row(tmp_path, info_log, last_line):
    (tmp_path / "dataset").write_text(f",word1,word2,similarity\n0,a,b,1\n1,c,d,2\n{last_line}\n")
    assert read_dataset("similarity", tmp_path / "dataset").gold == [1, 2]
    assert "line 4: skipping" in info_log.text
