"""Trained models, and the projections that apply to all of their layers."""

import copy
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from dimbound.arrays import FloatArray
from dimbound.runtime.gensim_dependency import has_gensim
from dimbound.runtime.threads import use_single_blas_thread
from dimbound.vectors.embeddings import Embeddings
from dimbound.vectors.keyed_vectors import to_keyed_vectors
from dimbound.vectors.pca import PcaProjection, fit_pca
from dimbound.vectors.quantization import Precision, quantize_word_matrix
from dimbound.vectors.word_vectors import WordVectors

# See `Model.postprocess_vectors`.
ATTENUATION_FACTOR = 0.07
MIN_ATTENUATION_SCALE = 50


@dataclass(frozen=True, kw_only=True)
class Model(ABC):
    """The result of a trainer. If `is_pca_rotated`, its vectors are mean-centred and in the PCA basis."""

    is_pca_rotated: bool = False

    @property
    @abstractmethod
    def vectors(self) -> WordVectors:
        """The word vectors, in descending order of word frequency."""

    @abstractmethod
    def to_gensim(self) -> Any:
        """Return the object that `train` returns and that is saved. Its `wv` is the KeyedVectors."""

    @abstractmethod
    def _apply_projection(self, projection: PcaProjection, dimension: int) -> "Model":
        """Return a copy that is projected onto the first `dimension` components of `projection`."""

    @property
    def has_subwords(self) -> bool:
        """Whether the model can compute a vector for an out-of-vocabulary word."""
        return self.vectors.get_subword_vector is not None

    @use_single_blas_thread()
    def reduce_dimension(self, dimension: int) -> "Model":
        """Return the model projected onto its first `dimension` principal components.

        A model that is already PCA-rotated is truncated to exactly its first `dimension` columns.
        """
        matrix = self.vectors.matrix
        full_dimension = matrix.shape[1]
        if not self.is_pca_rotated:
            return self._apply_projection(fit_pca(matrix), dimension)
        if dimension >= full_dimension:
            return self
        identity = PcaProjection(
            np.zeros(full_dimension, np.float32), np.eye(full_dimension, dtype=np.float32)
        )
        return self._apply_projection(identity, dimension)

    @use_single_blas_thread()  # makes the result independent of the number of cores
    def postprocess_vectors(self, token_count: int) -> "Model":
        """Return a mean-centred, PCA-rotated copy, in which the later, noisy components are attenuated.

        Component k is divided by sqrt(1 + (k / n)**2), where n is ATTENUATION_FACTOR * sqrt(`token_count`)
        and at least MIN_ATTENUATION_SCALE. The smaller the corpus, the earlier noise dominates.
        """
        pca = fit_pca(self.vectors.matrix)
        dimension = len(pca.mean)
        scale = max(ATTENUATION_FACTOR * token_count**0.5, MIN_ATTENUATION_SCALE)
        divisors = np.hypot(1, np.arange(dimension, dtype=np.float32) / scale)
        return self._apply_projection(PcaProjection(pca.mean, pca.components / divisors), dimension)


@dataclass(frozen=True)
class MatrixModel(Model):
    """Vectors that gensim did not train. `matrix` has a row for each key of `word_counts`."""

    word_counts: dict[str, int]
    matrix: FloatArray
    min_count: int
    window: int

    @property
    def vectors(self) -> WordVectors:
        """The keys of `word_counts`, with `matrix`."""
        return WordVectors(list(self.word_counts), self.matrix)

    def to_gensim(self) -> Any:
        """Return a Word2Vec that can be trained further or, without gensim, a BasicKeyedVectors."""
        if not has_gensim():
            return to_keyed_vectors(self.vectors)
        from gensim.models import Word2Vec

        model = Word2Vec(
            vector_size=self.matrix.shape[1], sorted_vocab=0, min_count=self.min_count, window=self.window
        )
        model.build_vocab_from_freq(self.word_counts)
        model.wv.vectors = self.matrix
        return model

    def _apply_projection(self, projection: PcaProjection, dimension: int) -> Model:
        return replace(self, matrix=projection.transform(self.matrix, dimension), is_pca_rotated=True)


@dataclass(frozen=True)
class GensimModel(Model):
    """A wrapper of a gensim Word2Vec or FastText."""

    gensim_model: Any

    @property
    def vectors(self) -> WordVectors:
        """The words and vectors of `gensim_model`, without a copy."""
        keyed_vectors = self.gensim_model.wv
        get_subword_vector = keyed_vectors.get_vector if hasattr(keyed_vectors, "bucket") else None
        return WordVectors(keyed_vectors.index_to_key, keyed_vectors.vectors, get_subword_vector)

    def to_gensim(self) -> Any:
        """Return the wrapped Word2Vec or FastText."""
        return self.gensim_model

    def _apply_projection(self, projection: PcaProjection, dimension: int) -> Model:
        """Project every layer, so that the copy can be saved as a full model and trained further."""
        model = copy.copy(self.gensim_model)
        keyed_vectors = model.wv = copy.copy(model.wv)
        keyed_vectors.norms = None
        keyed_vectors.vectors = projection.transform(keyed_vectors.vectors, dimension)
        model.vector_size = model.layer1_size = keyed_vectors.vector_size = keyed_vectors.vectors.shape[1]
        for layer in ("syn1", "syn1neg"):
            if hasattr(model, layer):
                setattr(model, layer, getattr(model, layer) @ projection.components[:, :dimension])
        if self.has_subwords:
            # A word's vector is the mean of its vocabulary vector and its n-gram vectors.
            keyed_vectors.vectors_vocab = projection.transform(keyed_vectors.vectors_vocab, dimension)
            keyed_vectors.vectors_ngrams = projection.transform(keyed_vectors.vectors_ngrams, dimension)
            keyed_vectors.adjust_vectors()  # as gensim does on load, so that the bits match
        return GensimModel(model, is_pca_rotated=True)


@use_single_blas_thread()
def quantize_model(model: Model, precision: Precision) -> Model | Embeddings:
    """Return `model` itself if `precision` is float32, and otherwise its word vectors in `precision`."""
    if precision is Precision.FLOAT32:
        return model
    return Embeddings(model.vectors.words, quantize_word_matrix(model.vectors.matrix, precision))


def convert_to_keyed_vectors(source: Model | Embeddings) -> Any:
    """Return the KeyedVectors of `source`. Quantized vectors are decoded to float32."""
    if isinstance(source, Model):
        return source.to_gensim().wv
    return to_keyed_vectors(WordVectors(source.keys or [], source.matrix[:]))
