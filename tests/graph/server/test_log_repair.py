"""The removal of a repeated write from the end of a transaction log."""

import random

import pytest

from dimbound.graph.server.log_repair import TESTED_LOG_FORMAT, truncate_repeated_write

LOG_HEADER_BYTES = 128
VALID_LOG = TESTED_LOG_FORMAT + random.Random(0).randbytes(4096 * 30 - 1)


def repeat_suffix(content, byte_count):
    return content + content[len(content) - byte_count :]


def write_log(directory, version, content):
    path = directory / f"neostore.transaction.db.{version}"
    path.write_bytes(content)
    return path


@pytest.mark.parametrize("repeated_bytes", [0, 64, 3968, 100_000])
def test_truncate_repeated_write_repairs_only_last_log(tmp_path, repeated_bytes):
    content = repeat_suffix(VALID_LOG, repeated_bytes)
    older_log, last_log = write_log(tmp_path, 9, content), write_log(tmp_path, 10, content)
    truncate_repeated_write(tmp_path)
    assert older_log.read_bytes() == content
    assert last_log.read_bytes() == VALID_LOG


def test_truncate_repeated_write_ignores_short_coincidental_repeat(tmp_path):
    content = repeat_suffix(VALID_LOG, 2)
    log = write_log(tmp_path, 0, content)
    truncate_repeated_write(tmp_path)
    assert log.read_bytes() == content


@pytest.mark.parametrize("log_format", [8, 10, 11])
def test_truncate_repeated_write_ignores_untested_log_format(tmp_path, log_format):
    padded_header = bytes([log_format, *range(1, LOG_HEADER_BYTES)]).ljust(128 * 1024, b"\0")
    log = write_log(tmp_path, 0, padded_header)
    truncate_repeated_write(tmp_path)
    assert log.read_bytes() == padded_header
