"""Decoding a corpus file's bytes as text."""

import pytest

from dimbound.errors import CorpusError
from tests.support import expect_error
from tests.support.counts import count_contexts


@pytest.fixture(params=["cp1252", "utf-16", "utf-16-le"])
def encoding(request):
    return request.param


@pytest.fixture
def encoded_path(tmp_path, encoding):
    path = tmp_path / "a.txt"
    path.write_bytes("O café é bom\nthe cat sat\no café the cat\n".encode(encoding))
    return path


def test_iter_blocks_rejects_other_encoding_by_default(encoded_path):
    with expect_error(CorpusError, "encoding", match=r"a\.txt"):
        count_contexts(encoded_path)


def test_iter_blocks_uses_specified_encoding(encoded_path, encoding):
    assert "café" in count_contexts(encoded_path, encoding=encoding)


def test_iter_blocks_locates_invalid_byte(tmp_path):
    (tmp_path / "photo.jpg").write_bytes(b"a\nb\n\xff\xd8\0")
    with expect_error(CorpusError, match=r"photo\.jpg, line 3: byte 0xff"):
        count_contexts(tmp_path / "photo.jpg")
