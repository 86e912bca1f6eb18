"""The encoding of Java's argument file."""

import pytest

from dimbound.errors import StoreError
from dimbound.graph.server import java


@pytest.fixture
def windows_cp1252(monkeypatch):
    monkeypatch.setattr(java.sys, "platform", "win32")
    monkeypatch.setattr(java.locale, "getencoding", lambda: "cp1252")


def test_encode_argument_file_uses_ansi_code_page_on_windows(windows_cp1252):
    assert java.encode_argument_file(["-cp", r"C:\Users\Jörg"]) == b'"-cp"\n"C:\\\\Users\\\\J\xf6rg"'


def test_encode_argument_file_rejects_character_outside_code_page(windows_cp1252):
    with pytest.raises(StoreError, match=r"'李'.*DIMBOUND_HOME"):
        java.encode_argument_file([r"C:\Users\李"])
