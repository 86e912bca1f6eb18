"""The state that the private server's marker files record.

The file names are spelt out, because earlier releases read and write the same files.
"""

import pytest

from dimbound.graph.server.directory import ServerDirectory
from dimbound.graph.server.state import ServerState


@pytest.fixture
def directory(tmp_path):
    """A directory in the state READY."""
    (tmp_path / "data").mkdir()
    (tmp_path / "last-use").write_text("300")
    return ServerDirectory(tmp_path)


def test_get_state_of_missing_directory(tmp_path):
    state = ServerDirectory(tmp_path / "missing").get_state()
    assert state == ServerState.UNINITIALIZED | ServerState.STOP_REQUESTED
    assert state.is_empty


def test_get_state_is_ready_without_markers(directory):
    assert directory.get_state() == ServerState.READY


@pytest.mark.parametrize(
    ("file_name", "expected_state", "is_empty", "is_initializing"),
    [
        ("first-start", ServerState.FIRST_START, False, True),
        ("erased", ServerState.ERASED, True, True),
        ("disk-filled", ServerState.DISK_FILLED, False, False),
        ("keep-running", ServerState.PERSISTENT, False, False),
    ],
)
def test_get_state_reads_marker_file(directory, file_name, expected_state, is_empty, is_initializing):
    (directory.path / file_name).touch()
    state = directory.get_state()
    assert (state, state.is_empty, state.is_initializing) == (expected_state, is_empty, is_initializing)


def test_get_state_is_compacting_while_data_is_moved(directory):
    (directory.path / "compacting" / "from").mkdir(parents=True)
    assert directory.get_state() == ServerState.READY
    (directory.path / "data").rename(directory.path / "compacting" / "from" / "data")
    assert directory.get_state() == ServerState.COMPACTING


def test_mark_stop_requested_clears_persistent_state(directory):
    directory.mark_persistent()
    directory.mark_stop_requested()
    assert directory.get_state() == ServerState.STOP_REQUESTED
