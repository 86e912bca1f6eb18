"""The binary formats that a reader refuses by name, with a remedy, unless it reads them."""

SAFETENSORS_SIGNATURE = rb'.{4}\0\0\0\0\{"'

_ZIP_MEMBER = rb"PK\x03\x04.{26}"
_OFFICE = _ZIP_MEMBER + rb"(\[Content_Types|_rels/|docProps/|xl/|mimetype)|\xd0\xcf\x11\xe0|%PDF-\d|\{\\rtf1"
_ARCHIVE = rb"PK\x03\x04|7z\xbc\xaf|Rar!\x1a|.{257}ustar[\0 ][0 ]"

# A pattern for a file's first bytes, a description, and a remedy if one suits every reader.
BINARY_FORMATS = (
    (_ZIP_MEMBER + rb"[^/]{0,200}/data\.pkl|\x80\x02\x8a\x0al\xfc\x9cF", "a PyTorch file", ""),
    (_ZIP_MEMBER + rb"[\w.-]{1,200}\.npy", "an archive of NumPy arrays (.npz)", ""),
    (_OFFICE, "a document or spreadsheet", "Save it as text or CSV."),
    (_ARCHIVE, "an archive", "Extract it, and specify the file or directory inside."),
    (rb"\x1f\x8b\x08", "compressed with gzip", "Add the suffix .gz, or decompress it."),
    (rb"BZh\d1AY&SY", "compressed with bzip2", "Add the suffix .bz2, or decompress it."),
    (rb"\xfd7zXZ\0", "compressed with xz", "Add the suffix .xz, or decompress it."),
    (rb"\x28\xb5\x2f\xfd", "compressed with Zstandard", "Add the suffix .zst, or decompress it."),
    (rb"version https://git-lfs", "a Git LFS pointer", "Run `git lfs pull`."),
    (rb"\x93NUMPY", "a NumPy array", ""),
    (rb"\x80[\x02-\x05][\x95c]", "a pickle, such as a gensim model", ""),
    (rb"\xba\x16\x4f\x2f", "a fastText model", ""),
    (rb"\d+ \d+\r?\n[^\0-\x08]{0,4000}[\0-\x08]", "in word2vec's binary format", ""),
    (rb"\x89HDF\r\n", "an HDF5 file", ""),
    (rb"SQLite format 3\0", "an SQLite database", ""),
    (rb"PAR1\x15", "a Parquet file", ""),
    (rb"ARROW1\0\0|\xff\xff\xff\xff..\0\0", "an Arrow file", ""),
    (SAFETENSORS_SIGNATURE, "a safetensors file", ""),
    (rb"GGUF.\0\0\0", "a GGUF file", ""),
    (rb"FiFu.\0\0\0", "a finalfusion file", ""),
    (rb"MATLAB \d\.\d MAT-file", "a MATLAB file", ""),
)
