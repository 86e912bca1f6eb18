"""The options that select datasets."""

import pytest

import dimbound
from tests.evaluation.support import FIRST_MODEL, RATED_PAIRS, load_datasets
from tests.support import expect_error


@pytest.mark.parametrize(
    ("options", "expected_parameters"),
    [
        ({"datasets": len}, ["datasets", "scoring"]),
        ({"datasets": RATED_PAIRS}, ["datasets", "similarity"]),
        ({"datasets": "pairs.csv"}, ["datasets", "similarity"]),
        ({"datasets": "completion"}, ["datasets", "completion"]),
        ({"similarity": [("a", "b", 1)]}, ["similarity"]),
        ({"similarity": RATED_PAIRS, "columns": "1,2"}, ["columns"]),
    ],
    ids=["function", "DataFrame", "unknown name", "holdout without corpus", "tuples", "too few columns"],
)
def test_evaluate_rejects_invalid_dataset_option(options, expected_parameters):
    with expect_error(dimbound.UsageError, *expected_parameters):
        dimbound.evaluate(FIRST_MODEL, **options)


def test_load_names_dataframe_after_its_option(documents):
    (dataset,) = load_datasets(documents=documents)
    assert dataset.name == "documents"


def test_load_adds_option_to_name_of_file_with_two_uses(tmp_path):
    path = tmp_path / "pairs.tsv"
    path.write_text("cat\tanimal\nant\tanimal\nfig\tfruit\nlime\tfruit\n")

    datasets = load_datasets(analogy=path, categories=path)

    assert [dataset.name for dataset in datasets] == [f"{path} (analogy)", f"{path} (categories)"]
