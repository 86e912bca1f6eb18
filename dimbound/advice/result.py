"""The results of `recommend` and `shrink`. Their field names are public attributes and JSON keys."""

import copy
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, NamedTuple

from dimbound.advice.setting_scorer import SizeRow
from dimbound.advice.summary import UseCaseSummary
from dimbound.evaluation.scores import Score
from dimbound.formatting import format_count, format_megabytes, format_size
from dimbound.vectors.formats.output_target import WrittenFile
from dimbound.vectors.training.config import TrainingConfig

if TYPE_CHECKING:
    from pandas import DataFrame


class UseCaseRow(NamedTuple):
    """One formatted row of the table of use cases. `score` and `quality` are the selected setting's."""

    name: str
    dimension: str
    score: str
    quality: str
    basis: str


@dataclass(frozen=True, repr=False)
class _TruncationResult:
    """The fields that both results share.

    Attributes:
        vectors: The truncated vectors, as gensim's `KeyedVectors`. They have the values of the output file.
        precision: The precision in which those values are stored.
        sizes: The best setting at each of several sizes. One of them is `selected`.
        neighbours_kept: The fraction of the words' nearest neighbours that `vectors` preserve.
        uses: The summary of each use case, by name.
        scores: The score of `vectors` on each dataset.
        notes: Warnings for the user.
    """

    vectors: Any
    precision: str
    sizes: list[SizeRow]
    neighbours_kept: float
    uses: dict[str, UseCaseSummary]
    scores: list[Score]
    notes: list[str]

    def to_dict(self) -> dict[str, Any]:
        """Return a JSON-serializable copy of every field except `vectors`."""
        shared_names = [field.name for field in fields(_TruncationResult)]
        specific_names = [field.name for field in fields(self) if field.name not in shared_names]
        names = [*specific_names, *shared_names[1:]]
        return copy.deepcopy({name: getattr(self, name) for name in names})

    def to_frame(self) -> "DataFrame":
        """Return the score curves, with one row for each use case and dimension."""
        from pandas import DataFrame

        rows = [{"use": name, **point} for name, summary in self.uses.items() for point in summary["curve"]]
        return DataFrame(rows, columns=["use", "dimension", "score", "low", "high", "share"])

    def format_use_case_rows(self, includes_inconclusive: bool = True) -> list[UseCaseRow]:
        """Return the formatted use cases that have a dimension, or all if `includes_inconclusive`."""
        return [
            _format_use_case_row(name, summary)
            for name, summary in self.uses.items()
            if summary["dimension"] or includes_inconclusive
        ]

    def get_score_label(self, name: str) -> str:
        """Return the label for the scores of the use case `name`. Completion only stands in for documents."""
        return "completion" if self.uses[name]["basis"] == "completion" else name

    def format_size_table(self) -> tuple[list[str], list[list[str]]]:
        """Return the header and the rows of `sizes` for display, with each score followed by its quality."""
        names = list(self.sizes[0]["scores"])
        rows = [
            [
                format_size(1e6 * row["megabytes"]),
                str(row["dimension"]),
                row["precision"],
                *(f"{row['scores'][name]:.3f} ({min(row['shares'][name], 1):.0%})" for name in names),
            ]
            for row in self.sizes
        ]
        return [
            "Size",
            "Dimensions",
            "Precision",
            *(self.get_score_label(name).capitalize() for name in names),
        ], rows


@dataclass(frozen=True, repr=False)
class RecommendationResult(_TruncationResult):
    """A recommended dimension, with its evidence.

    Attributes:
        recommended: The recommended dimension.
        range: The dimension without safety margins, and the dimension for a quality of 0.99.
        megabytes: The size of `vectors` as float32.
        deciding: The use case that requires the most dimensions.
        reason: An explanation of the recommendation.
        bound: The clique bound.
        methods: The result of each method: "clique", "floor" (the spectral bound), "pip" and "curve".
        criterion: "benchmarks" if any dataset or scoring function was conclusive, and else "completion".
        quality: The target quality.
        neighbours: The nearest neighbours of a few example words.
        vocabulary: The vocabulary size.
        tokens: The number of tokens in the corpus.
        coverage: The fraction of those tokens whose word has a vector.
        tokenized: Whether the corpus was already tokenized.
        settings: The training options, with their defaults resolved.
        call: Python code that trains a model in the recommended dimension.
        files: The path, format and size of each file that was written.
    """

    recommended: int
    range: list[int]
    megabytes: float
    deciding: str
    reason: str
    bound: int
    methods: dict[str, dict[str, Any]]
    criterion: str
    quality: float
    neighbours: dict[str, list[str]]
    vocabulary: int
    tokens: int
    coverage: float
    tokenized: bool
    settings: dict[str, Any]
    call: str
    files: list[WrittenFile]

    def __repr__(self) -> str:
        requirements = ", ".join(
            f"{name} {summary['dimension']}" for name, summary in self.uses.items() if summary["dimension"]
        )
        return f"<Recommendation: {self.describe_setting()}, {self.format_stored_size()}; {requirements}>"

    def describe_setting(self) -> str:
        """Return the dimension as a phrase, with the precision unless that is float32."""
        return f"{self.recommended} dimensions" + (
            "" if self.precision == "float32" else f" in {self.precision}"
        )

    def format_stored_size(self) -> str:
        """Return the size of the vectors in `precision`, without their words."""
        return format_megabytes(next(row["megabytes"] for row in self.sizes if row["selected"]))

    def describe_settings(self) -> str:
        """Return the training settings as a comma-separated phrase."""
        return TrainingConfig.from_preset(**self.settings).describe(self.tokenized)

    def comparisons(self) -> list[tuple[str, str, str]]:
        """Return the name, formatted dimension and explanation of each method that uses no scores."""
        clique, spectral, pip = self.methods["clique"], self.methods["floor"], self.methods["pip"]
        clique_size = format_count(clique["clique_size"], "word")
        cosine = f" at cosine {clique['similarity']}" if clique["similarity"] else ""
        proof = "proven maximum" if clique["proven"] else "not proven maximum"
        return [
            (
                "Clique bound",
                str(clique["dimension"]),
                f"a lower bound at window {clique['window']}: {clique_size}{cosine}, {proof}",
            ),
            (
                "Spectral bound",
                _format_dimension(spectral),
                f"fewer give an RMS error over {spectral['tolerance']:g} in the counts' cosines",
            ),
            ("PIP loss", _format_dimension(pip), f"minimal for the PMI matrix of {pip['words']:,} words"),
        ]


@dataclass(frozen=True, repr=False)
class ShrinkResult(_TruncationResult):
    """Truncated vectors, compared with the originals.

    Attributes:
        dimension: The dimension of `vectors`.
        dimension_before: The original dimension.
        words: The number of words.
        megabytes: The size of `vectors` as float32.
        megabytes_before: The size of the original vectors as float32.
        scores_before: The score of the original vectors on each dataset.
        quality: The target quality, or None if the user set `dimension`.
        reason: An explanation of `dimension`, or None if the user set it.
        file: The output's path and format, and the file sizes before and after, or None without an output.
    """

    dimension: int
    dimension_before: int
    words: int
    megabytes: float
    megabytes_before: float
    scores_before: list[Score]
    quality: float | None
    reason: str | None
    file: dict[str, Any] | None

    def __repr__(self) -> str:
        size = format_megabytes(self.megabytes)
        return f"<Shrunk: from {self.dimension_before} to {self.dimension} dimensions, {size}>"


def _format_dimension(method: dict[str, Any]) -> str:
    return f"~{method['dimension']}" if method["estimated"] else str(method["dimension"])


def _format_use_case_row(name: str, summary: UseCaseSummary) -> UseCaseRow:
    dimension, score, quality = str(summary["dimension"] or "-"), "-", "-"
    if (point := summary["advised"]) and point["share"] is not None:
        score, quality = f"{point['score']:.3f}", f"{min(point['share'], 1):.0%}"
    return UseCaseRow(name, dimension, score, quality, summary["note"])
