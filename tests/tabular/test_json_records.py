"""Chat records, deeply nested records, and the forms of pandas' JSON that have no single reading."""

import pandas
import pytest

from dimbound.errors import CorpusError
from tests.support import expect_error
from tests.text.formats.sample_files import encode_json_lines
from tests.text.support import read_sentences, write_file

PARTS = [{"type": "text", "text": "c d"}, {"type": "image_url", "image_url": {"url": "a.png"}}]
TOOL_CALL = {"role": "assistant", "tool_calls": [{"function": {"arguments": "look up the weather"}}]}


@pytest.mark.parametrize("field", [None, "messages.content"])
@pytest.mark.parametrize("first_content", ["hi", [{"type": "text", "text": "hi"}]], ids=["string", "parts"])
@pytest.mark.parametrize("plain_count", [0, 300])
def test_read_json_records_reads_content_of_chat_messages(tmp_path, field, first_content, plain_count):
    first_message = {"role": "user", "content": first_content}
    messages = [
        first_message,
        TOOL_CALL,
        {"role": "tool", "content": None},
        {"role": "user", "content": PARTS},
    ]
    records = [{"messages": [first_message]}] * plain_count + [{"messages": messages}]
    path = write_file(tmp_path / "a.jsonl", encode_json_lines(records))
    assert read_sentences(path, field=field) == [["hi"]] * (plain_count + 1) + [["c", "d"]]


@pytest.mark.parametrize("depth", [1_100, 200_000])
@pytest.mark.parametrize(
    "template", ['{{"text": "a", "m": {}}}\n', '{{"text": {}}}\n'], ids=["unused", "used"]
)
def test_read_json_records_rejects_deep_nesting(tmp_path, depth, template):
    path = write_file(tmp_path / "a.jsonl", template.format("[" * depth + "]" * depth))
    with expect_error(CorpusError, match="too deeply nested"):
        read_sentences(path)


@pytest.mark.parametrize("orient", ["columns", "index"])
def test_read_json_records_names_working_orient_if_rows_have_labels(tmp_path, orient):
    frame = pandas.DataFrame({"text": ["so it is", "so it was"], "label": [1, 0]}, index=["a", "b"])
    with expect_error(CorpusError, "field", match='orient="records"'):
        read_sentences(write_file(tmp_path / "a.json", frame.to_json(orient=orient)))
    assert len(read_sentences(write_file(tmp_path / "a.json", frame.to_json(orient="records")))) == 2
