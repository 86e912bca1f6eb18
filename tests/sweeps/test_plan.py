"""Validation of the options of `sweep`."""

import pytest

import dimbound
from tests.support import TOY_CORPUS, expect_error


@pytest.mark.parametrize(
    ("options", "parameters"),
    [
        ({"dims": "5-1"}, ["dims"]),
        ({"dims": "two"}, ["dims"]),
        ({"dims": []}, ["dims"]),
        ({"dims": 0}, ["dims"]),
        ({"dims": 2, "seeds": [-1]}, ["seeds"]),
        ({"dims": 2, "seeds": "1-999999999"}, ["dims", "seeds"]),
        ({"dims": 2, "unknown": "subwords"}, ["unknown", "model"]),
    ],
)
def test_sweep_rejects_invalid_options(options, parameters):
    with expect_error(dimbound.UsageError, *parameters):
        dimbound.sweep(TOY_CORPUS, **options)
