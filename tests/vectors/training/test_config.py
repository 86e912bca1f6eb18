"""The training config: presets, overrides, and the values that depend on the corpus."""

import json

import numpy as np
import pytest

from dimbound import UsageError
from dimbound.text.token_stream import TokenStream
from dimbound.vectors.training.config import TrainingConfig
from tests.support import expect_error

ZIPF_WEIGHTS = 1 / np.arange(1, 20_000)


@pytest.mark.parametrize(
    ("options", "expected_hs", "expected_negative"),
    [
        ({"preset": "paper", "hs": False}, False, 5),
        ({"preset": "gensim", "negative": 0}, True, 0),
        ({"preset": "gensim", "hs": True}, True, 0),
        ({"hs": True, "negative": 2}, True, 2),
    ],
)
def test_from_preset_always_enables_an_objective(options, expected_hs, expected_negative):
    config = TrainingConfig.from_preset(**options)
    assert (config.hs, config.negative) == (expected_hs, expected_negative)


@pytest.mark.parametrize(
    ("model", "expected_alpha", "expected_window"),
    [
        ("cbow", 0.05, 5),
        ("fasttext-cbow", 0.05, 5),
        ("skipgram", 0.025, 5),
        ("fasttext", 0.025, 5),
        ("counts", 0.05, 10),
    ],
)
def test_from_preset_adapts_auto_defaults_to_model(model, expected_alpha, expected_window):
    config = TrainingConfig.from_preset(model=model)
    assert (config.alpha, config.corpus_config.window) == (expected_alpha, expected_window)


@pytest.mark.parametrize("parameter", ["preset", "model"])
def test_from_preset_rejects_unknown_name(parameter):
    with expect_error(UsageError, parameter, match="'glove'"):
        TrainingConfig.from_preset(**{parameter: "glove"})


# The word frequencies, the options, and the expected epochs and subsampling threshold.
RESOLUTION_CASES = {
    "small corpus": (1e5 * ZIPF_WEIGHTS, {}, (3, 3e-4)),
    "large corpus": (1e7 * ZIPF_WEIGHTS, {}, (2, 1e-4)),
    "overrides": (1e7 * ZIPF_WEIGHTS, {"epochs": 8, "sample": 0}, (8, 0)),
    "unordered": (1e5 * ZIPF_WEIGHTS, {"unordered": True}, (3, 0)),
    "small vocabulary": ([10_000] * 20, {}, (3, 0)),
}


def resolve_config(frequencies, options):
    stream = TokenStream("", [], np.array(frequencies, int), (), "")
    return TrainingConfig.from_preset(**options).resolve_for_corpus(stream)


@pytest.mark.parametrize("case", RESOLUTION_CASES)
def test_resolve_for_corpus_chooses_unset_values(case):
    frequencies, options, expected = RESOLUTION_CASES[case]
    config = resolve_config(frequencies, options)
    assert (config.epochs, config.sample) == expected


@pytest.mark.parametrize("case", RESOLUTION_CASES)
def test_to_dict_round_trips_through_json(case):
    frequencies, options, _ = RESOLUTION_CASES[case]
    config = resolve_config(frequencies, options)
    assert TrainingConfig.from_preset(**json.loads(json.dumps(config.to_dict()))) == config
