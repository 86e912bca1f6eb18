"""The public results of `recommend` and `shrink`, which add plots and notebook display.

`reports` is imported on first use, because matplotlib is slow to import.
"""

from functools import cached_property
from typing import TYPE_CHECKING

from dimbound.advice.result import RecommendationResult, ShrinkResult
from dimbound.retrieval.result import RetrievalResult

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from dimbound.api.compressor import EmbeddingCompressor


class Recommendation(RecommendationResult):
    """A recommended dimension, with its evidence. docs/advice.md describes each attribute."""

    def plot(self) -> "Figure":
        """Return a figure of each use case's score against the dimension."""
        from dimbound.reports.notebook import plot_use_cases

        return plot_use_cases(self.uses, self.recommended, self.quality)

    def _repr_html_(self) -> str:
        from dimbound.reports.notebook import render_recommendation_html

        return render_recommendation_html(self)


class Shrunk(ShrinkResult):
    """Truncated vectors, with their scores before and after. docs/advice.md describes each attribute."""

    def plot(self) -> "Figure":
        """Return a figure of each use case's score against the dimension."""
        from dimbound.reports.notebook import plot_use_cases

        return plot_use_cases(self.uses, self.dimension, self.quality)


class ShrunkEmbeddings(RetrievalResult):
    """Embeddings that were compressed for retrieval. docs/embeddings.md describes each attribute."""

    @cached_property
    def compressor(self) -> "EmbeddingCompressor":
        """The fitted compressor, for queries and for further rows."""
        from dimbound.api.compressor import EmbeddingCompressor  # scikit-learn is slow to import

        return EmbeddingCompressor._from_codec(self._codec)
