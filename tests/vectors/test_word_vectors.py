"""Diagnostics for a vocabulary. `formats/test_reader.py` covers the validation of vectors."""

from dimbound.vectors.word_vectors import describe_vocabulary_mismatch


def test_describe_vocabulary_mismatch_samples_both_lists_evenly():
    vocabulary = [f"/c/en/w{index}" for index in range(1000)]
    description = describe_vocabulary_mismatch(vocabulary, ["kettle", "oven"])
    assert "'/c/en/w0', '/c/en/w250', '/c/en/w500', '/c/en/w750'" in description
    assert "'kettle', 'oven'" in description
