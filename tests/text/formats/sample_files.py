"""One small corpus, encoded in every supported file format."""

import csv
import gzip
import io
import json
import zipfile

import pandas
import pyarrow.ipc

from dimbound.files.compression import zstd

TEXTS = [
    '"Well," she said; the café is shut',
    "the cat sat, and\nthe dog ran off",
    'a 6" nail | is long',
    "so it all ends here",
]
LINES = "\n".join(TEXTS).split("\n")
HEADER = ["id", "author", "body", "ok"]
RECORDS = [{"id": index, "author": "Ann Lee", "body": text, "ok": True} for index, text in enumerate(TEXTS)]
PANDAS_ORIENTS = ("columns", "index", "records", "split", "table", "values")
PARQUET = pandas.DataFrame(RECORDS).to_parquet()


def encode_table(header, delimiter=",", preamble="", records=RECORDS, **dialect):
    """Return `preamble`, then `header` unless it is None, then `records`, as a delimited file."""
    file = io.StringIO()
    writer = csv.writer(file, delimiter=delimiter, **dialect)
    if header:
        writer.writerow(header)
    writer.writerows(record.values() for record in records)
    return (preamble + file.getvalue()).encode()


def encode_json_lines(records):
    """Return `records` as a JSON Lines file."""
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def encode_zip(members):
    """Return a zip archive of `members`, a mapping from path to content."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def encode_arrow(open_writer):
    """Return RECORDS in two Arrow batches, in the IPC format that `open_writer` selects."""
    file, table = io.BytesIO(), pyarrow.Table.from_pylist(RECORDS)
    with open_writer(file, table.schema) as writer:
        writer.write_table(table, max_chunksize=3)
    return file.getvalue()


# The content of each file, by name. The corpus in each is TEXTS.
SAMPLE_FILES = {
    "a.csv": encode_table(HEADER),
    "A.CSV.gz": gzip.compress(encode_table(["ID", "Author", "TEXT", "OK"], quoting=csv.QUOTE_ALL)),
    "excel.csv": encode_table(HEADER, ";", "\ufeffMy export;;;\r\n;;;\r\n") + b";;;\r\n",
    "declared.csv": encode_table(HEADER, "|", "sep=|\r\n"),
    "titled.csv": encode_table(["id", "author", " Text ", "ok"], ",", "Export of 3 May\n\n"),
    "grouped.csv": encode_table(["id", "author", "text", "ok"], ",", "Details,,,Checks\n"),
    "unnamed_column.csv": encode_table(
        ["", "kind", "body"], records=[{"n": 1, "kind": "text", "body": text} for text in TEXTS]
    ),
    "no_header.csv": encode_table(None),
    "one_column.csv": encode_table(["text"], records=[{"": text} for text in TEXTS]),
    "titled_column.csv": encode_table(["review"], ",", "My export\n\n", [{"": text} for text in TEXTS]),
    "series.csv": pandas.Series(TEXTS, name="review").to_csv().encode(),
    "quoted.tsv": encode_table(HEADER, "\t"),
    "raw.tsv": "".join(f"{index}\t{line}\n" for index, line in enumerate(["text", *LINES])).encode(),
    "numbered.txt": "".join(f"{index}\t{line}\n" for index, line in enumerate(LINES)).encode(),
    "csv.txt": encode_table(["id", "author", "text", "ok"]),
    "a.jsonl": encode_json_lines(RECORDS),
    "wiki_00": b"\n"
    + encode_json_lines({"title": "One two three four", "Text": text} for text in [*TEXTS, "", None]),
    "lines.json": encode_json_lines({"meta": {"id": 1}, "post": {"body": text}} for text in TEXTS),
    "tokens.jsonl": encode_json_lines(line.split() for line in LINES),
    "strings.ndjson": encode_json_lines(TEXTS),
    "array.json": json.dumps(RECORDS).encode(),
    "pretty.txt": json.dumps(RECORDS, indent=2, ensure_ascii=False).encode(),
    "wrapped.json": json.dumps({"version": 1, "data": RECORDS}, indent=1).encode(),
    "a.jsonl.zst": zstd.compress(encode_json_lines(RECORDS)),
    "total.csv": encode_table(HEADER) + b"Total,,,4\r\n",
    **{f"{orient}.json": pandas.DataFrame(RECORDS).to_json(orient=orient) for orient in PANDAS_ORIENTS},
    **{f"series_{orient}.json": pandas.Series(TEXTS).to_json(orient=orient) for orient in ("index", "split")},
    "a.parquet": PARQUET,
    "part-00000": PARQUET,
    "data.arrow": encode_arrow(pyarrow.ipc.new_stream),
    "feather.bin": encode_arrow(pyarrow.ipc.new_file),
    "labels.tsv": encode_table(
        None,
        "\t",
        records=[{"kind": "text" if index == 0 else "image", "": text} for index, text in enumerate(TEXTS)],
    ),
    "sentences.jsonl": encode_json_lines({"text": text.split("\n")} for text in TEXTS),
    "fasttext.txt": "".join(f"__label__a __label__b {line}\n" for line in LINES).encode(),
    "wiki_01": "".join(f'<doc id="1" title="x">\n{text}\n</doc>\n' for text in TEXTS).encode(),
    "all.zip": encode_zip(
        {
            "d/": "",
            "d/a.jsonl": encode_json_lines(RECORDS[:1]),
            "d/b.jsonl.gz": gzip.compress(encode_json_lines(RECORDS[1:])),
            "d/README.md": "This is not a part of the corpus.",
            "__MACOSX/a": "x",
            "d/.b": "\0",
        }
    ),
    "parquet.zip": encode_zip({"a.parquet": PARQUET}),
}
