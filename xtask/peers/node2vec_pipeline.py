"""From a tab-separated edge list to 48-bit codes: node2vec, then faiss's OPQ.

Prints the seconds taken. Importing the libraries and compiling the walker are not counted.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy import sparse

from embedders import node2vec_of_file
from protocol import matrix, unit, write_edges
from quantisers import opq, principal


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graph", type=Path, help="an .npz graph")
    parser.add_argument("edges", type=Path, help="where to leave its edge list")
    parser.add_argument("--threads", type=int, required=True)
    args = parser.parse_args()
    with np.load(args.graph) as arrays:
        adjacency = matrix(arrays, "adj")
    write_edges(args.edges, np.transpose(sparse.triu(adjacency + adjacency.T, k=1).nonzero()))

    def seconds_to_embed_a_triangle() -> float:
        with tempfile.TemporaryDirectory() as folder:
            triangle = Path(folder) / "triangle.tsv"
            triangle.write_text("0\t1\n1\t2\n2\t0\n")
            start = time.perf_counter()
            node2vec_of_file(triangle, args.threads, seed=0)
            return time.perf_counter() - start

    # The first call imports. Numba compiles at every call, which the second one measures.
    seconds_to_embed_a_triangle()
    compiling = seconds_to_embed_a_triangle()
    start = time.perf_counter()
    _, vectors = node2vec_of_file(args.edges, args.threads, seed=0)
    opq(principal(unit(vectors), 32), 48)
    print(time.perf_counter() - start - compiling)


if __name__ == "__main__":
    main()
