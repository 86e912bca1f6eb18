"""model2vec directories, which sentence-transformers also loads: word vectors with their tokenizer."""

import json
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dimbound.config import CorpusConfig
from dimbound.errors import UsageError, VectorsError
from dimbound.files.atomic_write import create_directory, write_atomically
from dimbound.files.compression import translate_read_errors
from dimbound.messages import Parameter
from dimbound.text.tokenizers import IGNORED_CHARACTERS, TOKEN_PATTERN
from dimbound.vectors.embeddings import Embeddings
from dimbound.vectors.formats.rows import create_corrupt_file_error
from dimbound.vectors.formats.safetensors_file import MATRIX_NAME, open_tensors, save_tensors
from dimbound.vectors.quantization import FORMAT_VERSION, QuantizedMatrix, check_format_version

TENSOR_FILE_NAME = "model.safetensors"
TOKENIZER_FILE_NAME = "tokenizer.json"
FILE_NAMES = (TENSOR_FILE_NAME, TOKENIZER_FILE_NAME, "config.json", "modules.json")
UNKNOWN_TOKEN = "<unknown word>"  # it has a space, so it is never a token of a text
MAX_CAPITALIZED_FRACTION = 0.01

_MODULES = [{"idx": 0, "name": "0", "path": ".", "type": "sentence_transformers.models.StaticEmbedding"}]
# `str.lower` maps a sigma at the end of a word to its final form, and the `Lowercase` normalizer does not.
_FINAL_SIGMA = r"(?<=\p{Cased}|\p{Cased}\p{Case_Ignorable})Σ(?!\p{Case_Ignorable}*\p{Cased})"
_WHITESPACE = r"[\s\x1c-\x1f]+"  # as in `str.split`


def is_model2vec_directory(path: Path) -> bool:
    """Return whether `path` is a directory with a static model's tensors and tokenizer."""
    return (path / TENSOR_FILE_NAME).is_file() and (path / TOKENIZER_FILE_NAME).is_file()


def is_uncased(words: Sequence[Any]) -> bool:
    """Return whether `words` came from lower-cased text. A few special tokens may have capitals anyway."""
    sample = [str(word) for word in words[:10_000]]
    return sum(word != word.lower() for word in sample) <= MAX_CAPITALIZED_FRACTION * len(sample)


def check_tokenizer_exportable(path: Path, text_config: CorpusConfig) -> None:
    """Raise UsageError if the directory `path` cannot carry the tokenizer of `text_config`."""
    if text_config.tokenizer == "nltk":
        raise UsageError(
            f"Cannot write {path}: model2vec cannot reproduce NLTK's tokenizer. Use ",
            Parameter("tokenizer", "words"),
            ", or the suffix .safetensors.",
        )


def read_model2vec(path: Path) -> Embeddings:
    """Return the tokens of the model2vec directory `path`, except the unknown token, and their vectors."""
    tokenizer_path = path / TOKENIZER_FILE_NAME
    try:
        with translate_read_errors(tokenizer_path, VectorsError):
            tokenizer = json.loads(tokenizer_path.read_bytes())
        vocabulary = _get_vocabulary(tokenizer)
        words = sorted(vocabulary.keys() - {tokenizer["model"].get("unk_token")}, key=vocabulary.__getitem__)
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise create_corrupt_file_error(tokenizer_path, f"it has no valid vocabulary ({error})") from None
    with open_tensors(path / TENSOR_FILE_NAME) as tensors:
        names, rows = tensors.keys(), [vocabulary[word] for word in words]
        check_format_version((tensors.metadata() or {}).get("dimbound_version", FORMAT_VERSION), path)
        if MATRIX_NAME not in names:
            raise VectorsError(f"{path} is not a model2vec model. Embed your texts, and pass the array.")
        matrix = tensors.get_tensor(MATRIX_NAME)
        matrix = matrix[tensors.get_tensor("mapping")[rows] if "mapping" in names else rows]
        if "weights" in names:
            matrix = matrix * tensors.get_tensor("weights")[rows, None]
        return Embeddings(words, matrix, tokenizer=tokenizer)


def write_model2vec(
    embeddings: Embeddings, matrix: QuantizedMatrix, path: Path, text_config: CorpusConfig
) -> None:
    """Write `matrix` to the directory `path`, with the tokenizer of `embeddings` or else of `text_config`.

    Its files are replaced only when all are complete, and any other file in it is kept.
    """
    words = list(map(str, embeddings.keys or []))
    tokenizer = embeddings.tokenizer or _build_tokenizer(words, text_config)
    vocabulary = _get_vocabulary(tokenizer)
    token_ids = [vocabulary[word] for word in words]

    def order_by_token_id(rows: NDArray[Any]) -> NDArray[Any]:
        ordered = np.zeros((max(vocabulary.values()) + 1, *rows.shape[1:]), rows.dtype)
        ordered[token_ids] = rows  # the unknown token keeps a zero vector
        return ordered

    config = {
        "model_type": "model2vec",
        "architectures": ["StaticModel"],
        "hidden_dim": matrix.setting.dimension,
        "embedding_dtype": matrix.setting.precision.value,
        "normalize": False,
        "max_length": None,  # model2vec's default truncates a text to 512 tokens
    }
    documents = {
        TOKENIZER_FILE_NAME: tokenizer,
        "config.json": config,
        "modules.json": _MODULES,
    }
    tensors = {
        MATRIX_NAME: order_by_token_id(matrix.codes),
        "weights": None if matrix.scale is None else order_by_token_id(matrix.scale[:, 0]),
    }
    create_directory(path)
    with ExitStack() as stack:
        paths = {name: stack.enter_context(write_atomically(path / name)) for name in FILE_NAMES}
        save_tensors(tensors, paths[TENSOR_FILE_NAME], {"dimbound_version": str(FORMAT_VERSION)})
        for name, document in documents.items():
            text = json.dumps(document, ensure_ascii=False, separators=(",", ":"))
            paths[name].write_text(text, encoding="utf-8")


def _get_vocabulary(tokenizer: dict[str, Any]) -> dict[str, int]:
    """Return the id of each token of `tokenizer`. A Unigram model lists its tokens with their scores."""
    entries = tokenizer["model"]["vocab"]
    vocabulary = (
        dict(entries) if isinstance(entries, dict) else {token: row for row, (token, _) in enumerate(entries)}
    )
    return vocabulary | {token["content"]: token["id"] for token in tokenizer.get("added_tokens", [])}


def _build_tokenizer(words: list[str], text_config: CorpusConfig) -> dict[str, Any]:
    """Return a tokenizer for `words` in the format of Hugging Face's `tokenizers`, equivalent to ours."""

    def build_replacement(pattern: str, content: str) -> dict[str, Any]:
        return {"type": "Replace", "pattern": {"Regex": pattern}, "content": content}

    def build_split(pattern: str, invert: bool) -> dict[str, Any]:
        return {"type": "Split", "pattern": {"Regex": pattern}, "behavior": "Removed", "invert": invert}

    normalizers = [build_replacement(f"[{IGNORED_CHARACTERS}]", "")]
    if text_config.lowercase:
        normalizers += [
            build_replacement(_FINAL_SIGMA, "ς"),
            {"type": "Lowercase"},
            build_replacement("i\u0307", "i"),
        ]
    splits = [build_split(_WHITESPACE, invert=False)]
    if text_config.tokenizer == "words":
        splits.append(build_split(TOKEN_PATTERN, invert=True))
    unknown_token = UNKNOWN_TOKEN
    while unknown_token in words:
        unknown_token += " "
    vocabulary = {word: row for row, word in enumerate([*words, unknown_token])}
    return {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {"type": "Sequence", "normalizers": [*normalizers, {"type": "NFC"}]},
        "pre_tokenizer": {"type": "Sequence", "pretokenizers": splits},
        "model": {"type": "WordLevel", "vocab": vocabulary, "unk_token": unknown_token},
    }
