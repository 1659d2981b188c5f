"""Codes from faiss, in 4-bit words like sneq's, so that the codebooks are as small."""

from collections.abc import Callable

import faiss
import numpy as np

from protocol import Floats

# Vectors to fit 16-word codebooks on: faiss's own k-means takes at most 256 a word.
ENOUGH = 6000


def opq(vectors: Floats, bits: int, most: int = ENOUGH) -> Floats:
    """The vectors after a learned rotation, product quantisation and decoding."""
    words = bits // 4
    padded = np.pad(vectors, ((0, 0), (0, -vectors.shape[1] % words)))
    index = faiss.index_factory(padded.shape[1], f"OPQ{words},PQ{words}x4np")
    # Left alone, the rotation is fitted to 8-bit words.
    fitted_to = faiss.ProductQuantizer(padded.shape[1], words, 4)
    faiss.downcast_VectorTransform(index.chain.at(0)).pq = fitted_to
    index.train(sample(padded, most))
    decoded: Floats = index.sa_decode(index.sa_encode(padded))
    return decoded[:, : vectors.shape[1]]


def lsq(vectors: Floats, bits: int, most: int = ENOUGH) -> Floats:
    """The vectors after additive quantisation by local search, and decoding."""
    quantiser = faiss.LocalSearchQuantizer(vectors.shape[1], bits // 4, 4)
    quantiser.train(sample(vectors, most))
    decoded: Floats = quantiser.decode(quantiser.compute_codes(vectors))
    return decoded


def sample(vectors: Floats, most: int) -> Floats:
    """The `most` vectors to fit on."""
    return vectors[:: -(-len(vectors) // most)].copy()


def principal(vectors: Floats, dims: int) -> Floats:
    """The vectors along their `dims` strongest directions."""
    _, directions = np.linalg.eigh(vectors.T @ vectors)
    return np.ascontiguousarray(vectors @ directions[:, -dims:], dtype=np.float32)


QUANTISERS: dict[str, Callable[[Floats, int], Floats]] = {"OPQ": opq, "LSQ": lsq}
