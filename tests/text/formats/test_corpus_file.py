"""Format detection, field selection and error reporting, across all corpus formats."""

import pytest

import dimbound
from dimbound.errors import CorpusError
from dimbound.tabular import input_file
from tests.support import brute_force, expect_error, run_cli_json
from tests.support.counts import count_contexts
from tests.text.formats.sample_files import LINES, SAMPLE_FILES, encode_table, encode_zip
from tests.text.support import format_test_id, write_file

EXPECTED_COUNTS = brute_force.count_rows([line.lower().split() for line in LINES])


def write_sample_file(directory, name):
    return write_file(directory / name, SAMPLE_FILES[name])


@pytest.mark.parametrize("name", SAMPLE_FILES)
def test_iter_segments_gives_same_counts_in_every_format(tmp_path, name):
    assert count_contexts(write_sample_file(tmp_path, name), tokenizer="whitespace") == EXPECTED_COUNTS


@pytest.mark.parametrize("name", ["array.json", "wrapped.json", "a.jsonl", "a.csv"])
@pytest.mark.parametrize("read_size", [130, 171])
def test_read_records_joins_record_that_spans_blocks(tmp_path, monkeypatch, name, read_size):
    monkeypatch.setattr(input_file, "READ_SIZE", read_size)
    assert count_contexts(write_sample_file(tmp_path, name), tokenizer="whitespace") == EXPECTED_COUNTS


@pytest.mark.parametrize(
    "text",
    [
        "yes, i do like it\nno, i do not\nwell, it is so\n",
        "the\tcat\tsat\nthe\tdog\tran\n",
        "text\tis\there\nand\tso\ton\n",
        "\tan indented line here\n\tand another one here\n",
        "{a brace} opens this\n[a bracket] opens that\n",
        '["Sic"] he said\nand left\n',
        "1, 2 and then three\n2, 3 and then four\n",
        "12:00:00,123 the pump is on\n12:00:01,456 the pump is off\n12:00:02,789 the fan is on\n",
        "Yes,no\nwell,i do like it\nwell,i do not\n",
        "so;then\nwell;i do like it\nwell;i do not\n",
        "<s> the cat sat </s>\n<s> the dog ran </s>\n",
        "<unk> <unk> sat down\nthe dog ran\n",
        "<ann> is it on\n<bob> close it with </div>\n",
        "[1] is a footnote\n[2] is another\n",
    ],
)
def test_format_detection_does_not_mistake_prose_for_records(tmp_path, text):
    expected = brute_force.count_rows([line.lower().split() for line in text.splitlines()])
    assert count_contexts(write_file(tmp_path / "a.txt", text), tokenizer="whitespace") == expected


def test_format_detection_is_overridden_by_input_format(tmp_path):
    path = write_sample_file(tmp_path, "a.csv")
    assert "id,author,body,ok" in count_contexts(path, tokenizer="whitespace", input_format="text")


def test_format_detection_assumes_table_if_field_is_requested(tmp_path):
    path = write_file(tmp_path / "a", encode_table(["Review Id", "By Whom", "Review Text", "Is Ok"]))
    assert count_contexts(path, field="Review Text", tokenizer="whitespace") == EXPECTED_COUNTS


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.xml", b'<doc>\n<s id="1">a b</s>\n</doc>'),
        ("a.txt", b"<p>a b</p>"),
        ("page.txt", b"<!DOCTYPE html><p>a"),
    ],
    ids=format_test_id,
)
def test_format_detection_rejects_html_and_xml(tmp_path, name, content):
    with expect_error(CorpusError, "input_format", match=f"{name}.*HTML or XML"):
        count_contexts(write_file(tmp_path / name, content))


@pytest.mark.parametrize(
    ("name", "field"),
    [
        ("a.csv", "AUTHOR"),
        ("no_header.csv", "2"),
        ("a.jsonl", "author"),
        ("a.parquet", "Author"),
        ("a.parquet", "2"),
        ("data.arrow", "2"),
    ],
)
def test_select_text_field_accepts_name_or_column_number(tmp_path, name, field):
    expected = brute_force.count_rows([["ann", "lee"]] * 4)
    assert count_contexts(write_sample_file(tmp_path, name), field=field) == expected


@pytest.mark.parametrize(
    ("name", "available_field"),
    [
        ("a.csv", "author"),
        ("no_header.csv", "Ann Lee"),
        ("a.jsonl", "author"),
        ("a.parquet", "author"),
        ("data.arrow", "author"),
    ],
)
def test_select_text_field_lists_fields_for_unknown_name(tmp_path, name, available_field):
    with expect_error(CorpusError, "field", match=f"'title'.*'{available_field}'"):
        count_contexts(write_sample_file(tmp_path, name), field="title")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("title,body\nthe cat sat down,a dog ran off\n", r"several fields.*\('title', 'body'\)"),
        ("x,y\n1,2\n3,4\n", "no field"),
    ],
)
def test_select_text_field_requires_exactly_one_prose_field(tmp_path, content, cause):
    with expect_error(CorpusError, "field", match=rf"a\.csv.*{cause}"):
        count_contexts(write_file(tmp_path / "a.csv", content))


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("the cat sat\nthe dog ran\n", {}),
        ("id,body\n1,the cat sat\n", {"input_format": "text"}),
        ('["the", "cat"]\n["a", "dog"]\n', {}),
        ('<doc id="1" title="x">\nthe cat\n</doc>\n', {}),
    ],
)
def test_iter_segments_rejects_field_for_file_without_fields(tmp_path, content, options):
    with expect_error(CorpusError, "field", match="no field called 'body'"):
        count_contexts(write_file(tmp_path / "a", content), field="body", **options)


@pytest.mark.parametrize(
    ("name", "content", "location_and_cause"),
    [
        ("a.csv", b'id,text\n1,"a\nb"\n2,c,d\n3,e\n', "line 4: .*2 fields.* 3"),
        ("a.csv", b"id,text\n1,a\n2\n3,e\n", "line 3: .*2 fields.* 1"),
        ("a.csv", b'id,text\n1,a\n2,"never closed\nhere', "line 3: .*quotes"),
        ("a.jsonl", b'{"text": "a"}\n\n{"text": "b\n{"text": "c"}\n', "line 3: invalid JSON"),
        ("a.jsonl", b'{"text": "a\n{"text": "c"}\n', "line [12]: invalid JSON"),
        ("a.jsonl", b'{"text": "a"}\n{"body": "b"}\n', "line 2: .*no field 'text'"),
        ("a.jsonl", b'{"text": "a"}\n{"text": 7}\n', "line 2: 'text' is int"),
        ("a.jsonl", b'{"text": "a"}\n{"text": "\\ud83d"}\n', "line 2: .*surrogate"),
        ("a.jsonl", b'["a"]\n["b", 1.5]\n', "line 2: .*list of float"),
        ("a.json", b'[\n{"text": "a"},\n{"text": "b"}\n', "line 4: invalid JSON"),
        ("a.conllu", b"EU NNP B-ORG\n", "line 1: .*CoNLL"),
        ("a.conll", b"EU B-ORG\nrejects\nit O\n", "line 2: .*CoNLL"),
    ],
    ids=format_test_id,
)
def test_iter_segments_locates_invalid_record(tmp_path, name, content, location_and_cause):
    with expect_error(CorpusError, match=f"{name}, {location_and_cause}"):
        count_contexts(write_file(tmp_path / name, content))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.parquet", SAMPLE_FILES["a.parquet"][:-20]),
        ("a.arrow", SAMPLE_FILES["data.arrow"][:-90]),
        ("a.zip", encode_zip({"member.txt": "a b " * 999})[:-30]),
        ("a.xml", b"<mediawiki><page>"),
    ],
    ids=format_test_id,
)
def test_iter_segments_reports_truncated_file(tmp_path, name, content):
    with expect_error(CorpusError, match=f"{name} is truncated"):
        count_contexts(write_file(tmp_path / name, content))


def test_iter_segments_locates_encoding_error_in_zip_member(tmp_path):
    path = write_file(tmp_path / "a.zip", encode_zip({"member.txt": "é".encode("cp1252")}))
    with expect_error(CorpusError, "encoding", match=r"member\.txt.*a\.zip, line 1"):
        count_contexts(path)


def test_iter_segments_suggests_baskets_for_ragged_table(tmp_path):
    path = write_file(tmp_path / "a.csv", "rye bread,oat milk\nplums\nrice,soap,green tea\n")
    with expect_error(CorpusError, "input_format", match=r"a\.csv.*'baskets'"):
        count_contexts(path)


@pytest.mark.slow
def test_verify_reuses_field_of_result_from_standard_input(tmp_path):
    options = ["--min-count", 1, "--field", "author", "--in-memory"]
    result = run_cli_json("bound", "-", *options, input=SAMPLE_FILES["a.jsonl"].decode())
    assert result["tokens"] == 8
    assert dimbound.verify(result, write_sample_file(tmp_path, "a.csv")).verified
