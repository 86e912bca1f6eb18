"""The options that `train`, `recommend` and `sweep` share."""

from typing import Annotated

from typer import Option

from dimbound.options import TrainingOptions


def build_training_options(
    preset: Annotated[
        str,
        Option(
            metavar="NAME",
            help="auto: CBOW initialised from a count model, window 5, tuned to the corpus size. "
            "paper: skip-gram, hierarchical softmax, window 1, no subsampling. "
            "gensim: CBOW, 5 negative samples, window 5, subsampling 0.001.",
        ),
    ] = "auto",
    model: Annotated[
        str | None, Option(metavar="NAME", help="skipgram, cbow, fasttext, fasttext-cbow or counts.")
    ] = None,
    unordered: Annotated[
        bool,
        Option(
            "--unordered/--no-unordered",
            help="Treat each record as a set, such as a basket, so that all its items are contexts.",
        ),
    ] = False,
    hs: Annotated[
        bool | None, Option("--hs/--no-hs", help="Use hierarchical softmax instead of negative sampling.")
    ] = None,
    negative: Annotated[
        int | None, Option(metavar="N", help="Draw N negative samples. With --hs, use both.")
    ] = None,
    sample: Annotated[
        float | None, Option(metavar="FRACTION", help="Subsample words above this relative frequency.")
    ] = None,
    epochs: Annotated[
        int | None, Option(metavar="N", help="Passes over the corpus.  [default: by preset]")
    ] = None,
    alpha: Annotated[
        float | None, Option(metavar="RATE", help="The initial learning rate.  [default: by preset]")
    ] = None,
    buckets: Annotated[
        int | None, Option(metavar="N", help="The number of fastText subword vectors.  [default: 2000000]")
    ] = None,
) -> TrainingOptions:
    """Declare the training options, and return their values."""
    return TrainingOptions(
        preset=preset,
        model=model,
        hs=hs,
        negative=negative,
        sample=sample,
        epochs=epochs,
        alpha=alpha,
        buckets=buckets,
        unordered=unordered,
    )
