"""The peers that turn a training graph into floats.

Each yields one or more embeddings, among which the validation pairs choose.
"""

import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.decomposition import TruncatedSVD
from sklearn.preprocessing import normalize

from protocol import Floats, Split, write_edges


def node2vec_of_file(edges: Path, threads: int, seed: int) -> tuple[list[str], Floats]:
    """PecanPy's defaults: 128 dimensions, 10 walks of 80 steps, window 10, p = q = 1."""
    from pecanpy import pecanpy

    # At p = q = 1 this mode walks as the others do, and is the fastest.
    walker = pecanpy.FirstOrderUnweighted(workers=threads, random_state=seed)
    walker.read_edg(str(edges), weighted=False, directed=False)
    return walker.nodes, walker.embed()


def node2vec(split: Split, threads: int) -> Iterator[Floats]:
    with tempfile.TemporaryDirectory() as folder:
        edges = Path(folder) / "train.tsv"
        write_edges(edges, split.train)
        names, vectors = node2vec_of_file(edges, threads, seed=0)
    yield in_node_order(split, names, vectors)


def cleora(split: Split, threads: int) -> Iterator[Floats]:
    """Cleora at two sizes and several numbers of rounds, from random vectors or the attributes."""
    import pycleora

    graph = pycleora.SparseMatrix.from_iterator(
        (f"{a} {b}" for a, b in split.train), "complex::reflexive::node", num_workers=threads
    )
    names = graph.entity_ids

    def propagated(dims: int, vectors: Floats | None, *, whiten: bool) -> Iterator[Floats]:
        # In all 2, 4, 10, 20 and 40 rounds; the last is the library's default.
        for rounds in (2, 2, 6, 10, 20):
            vectors = pycleora.embed(
                graph, dims, rounds, initial_embeddings=vectors, whiten=whiten, num_workers=threads
            )
            yield in_node_order(split, names, vectors)

    for dims in (32, 128):
        yield from propagated(dims, None, whiten=True)
        if split.attributes is not None:
            start = TruncatedSVD(dims, random_state=0).fit_transform(normalize(split.attributes))
            start = (start - start.mean(axis=0))[[int(name) for name in names]]
            for whiten in (False, True):
                yield from propagated(dims, start, whiten=whiten)


def auto_encoder(split: Split, threads: int) -> Iterator[Floats]:
    """Kipf and Welling's graph auto-encoder, at 64 and 32 units, stopped by validation AUC."""
    import torch

    def as_tensor(matrix: sparse.sparray) -> Any:
        rows = sparse.csr_array(matrix, dtype=np.float32)
        return torch.sparse_csr_tensor(rows.indptr, rows.indices, rows.data, rows.shape)

    torch.set_num_threads(threads)
    torch.manual_seed(0)
    looped = split.adjacency(split.train) + sparse.eye_array(split.nodes)
    scale = sparse.diags_array(looped.sum(axis=1) ** -0.5)
    averaging = as_tensor(scale @ looped @ scale)
    own = sparse.eye_array(split.nodes)
    inputs = as_tensor(own if split.attributes is None else normalize(split.attributes))
    first, second = (
        torch.nn.init.xavier_uniform_(torch.empty(shape)).requires_grad_()
        for shape in ((inputs.shape[1], 64), (64, 32))
    )
    optimiser = torch.optim.Adam([first, second], lr=0.01)
    edges = torch.from_numpy(split.train)
    truth = torch.cat([torch.ones(len(edges)), torch.zeros(len(edges))])
    best = (0.0, 0, np.empty(0, np.float32))
    for epoch in range(500):
        embedding = averaging @ (torch.relu(averaging @ (inputs @ first)) @ second)
        vectors = embedding.detach().numpy()
        if epoch % 10 == 0 and (score := split.validation_auc(vectors)) > best[0]:
            best = (score, epoch, vectors)
        if epoch > best[1] + 50:
            break
        pairs = torch.cat([edges, torch.randint(split.nodes, edges.shape)])
        logits = (embedding[pairs[:, 0]] * embedding[pairs[:, 1]]).sum(dim=1)
        optimiser.zero_grad()
        torch.nn.functional.binary_cross_entropy_with_logits(logits, truth).backward()
        optimiser.step()
    yield best[2]
    # The best ranking of near nodes often comes later than the best AUC.
    yield vectors


def in_node_order(split: Split, names: list[str], vectors: Floats) -> Floats:
    ordered = np.zeros((split.nodes, vectors.shape[1]), np.float32)
    ordered[[int(name) for name in names]] = vectors
    return ordered


EMBEDDERS: dict[str, Callable[[Split, int], Iterator[Floats]]] = {
    "node2vec": node2vec,
    "cleora": cleora,
    "auto-encoder": auto_encoder,
}
