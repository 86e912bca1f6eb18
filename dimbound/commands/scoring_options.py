"""The options of the commands that score vectors."""

from typing import Annotated

from typer import Option

from dimbound.config import RESTRICT_VOCAB
from dimbound.options import DatasetOptions, EvaluationOptions

_DATASET_HELP = "Standard datasets, such as WS353,MEN.  [default: all, unless files are given]"
_SIMILARITY_HELP = "Your dataset with two words and a rating in each row."
_ANALOGY_HELP = "Your dataset with four words in each row, or with pairs of one relation as in BATS."
_CATEGORIES_HELP = "Your dataset with a word and its category in each row."
_DOCUMENTS_HELP = "Your documents to classify: a table or JSON with text and label."
_COMPLETION_HELP = "Text that the vectors were not trained on, for a test that needs no labels."
_COLUMNS_HELP = "Which columns of your files to read, by name or number, such as review,stars or word,2-301."


def build_dataset_options(
    datasets: Annotated[list[str] | None, Option("--dataset", metavar="NAME", help=_DATASET_HELP)] = None,
    similarity: Annotated[list[str] | None, Option(metavar="FILE", help=_SIMILARITY_HELP)] = None,
    analogy: Annotated[list[str] | None, Option(metavar="FILE", help=_ANALOGY_HELP)] = None,
    categories: Annotated[list[str] | None, Option(metavar="FILE", help=_CATEGORIES_HELP)] = None,
    documents: Annotated[list[str] | None, Option(metavar="FILE", help=_DOCUMENTS_HELP)] = None,
    completion: Annotated[list[str] | None, Option(metavar="FILE", help=_COMPLETION_HELP)] = None,
    columns: Annotated[list[str] | None, Option(metavar="LIST", help=_COLUMNS_HELP)] = None,
) -> DatasetOptions:
    """Declare the options that select datasets, and return their values."""
    return DatasetOptions(
        datasets=datasets,
        similarity=similarity,
        analogy=analogy,
        categories=categories,
        documents=documents,
        completion=completion,
        columns=columns,
    )


def build_evaluation_options(
    unknown: Annotated[
        str,
        Option(
            metavar="POLICY",
            help="For items with an unknown word: skip, wrong, mean (use the mean vector) or subwords.",
        ),
    ] = "skip",
    case_sensitive: Annotated[bool, Option("--case-sensitive", help="Match letter case exactly.")] = False,
    restrict_vocab: Annotated[
        int, Option(metavar="N", help="Use the first N words; 0 uses all.")
    ] = RESTRICT_VOCAB,
) -> EvaluationOptions:
    """Declare the options that match words to a vocabulary, and return their values."""
    return EvaluationOptions(unknown=unknown, case_sensitive=case_sensitive, restrict_vocab=restrict_vocab)
