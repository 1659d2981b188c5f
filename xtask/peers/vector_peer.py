"""Recall of the true top 10 by `sneq pack`, and by faiss's OPQ and LSQ in as many bits.

Prints a JSON object: for each method, its recall in percent at each size. Every method is fitted on
all the vectors that it searches, and on no query. faiss's codes are searched by their exact decoded
vectors, so LSQ pays no bits for its norms; for cosines it gets the better of two rankings. The
vectors and faiss's results do not depend on sneq, and are kept in the folder given.
"""

import argparse
import csv
import gzip
import json
import subprocess
from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy import sparse

from protocol import Floats, Indices
from quantisers import lsq, opq

DEPTH = 10
QUERIES = 1000


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True), dtype=np.float32)


def apart(vectors: Floats) -> tuple[Floats, Floats]:
    """The vectors to search, and a random few others to ask with."""
    shuffled = np.random.default_rng(0).permutation(vectors)
    return shuffled[QUERIES:], shuffled[:QUERIES]


def factors(path: Path) -> tuple[Floats, Floats]:
    """ALS's 64 factors of the items of a file of lists, and of some of its users."""
    from implicit.als import AlternatingLeastSquares

    with gzip.open(path, "rt") as lines:
        lists = [[int(item) for item in line.split()[1:]] for line in lines]
    users = np.repeat(np.arange(len(lists)), [len(items) for items in lists])
    _, items = np.unique(np.concatenate(lists), return_inverse=True)
    model = AlternatingLeastSquares(64, 10.0, alpha=10.0, random_state=0)
    model.fit(sparse.csr_matrix((np.ones(len(users)), (users, items))), show_progress=False)
    return model.item_factors, apart(model.user_factors)[1]


def sentences(path: Path) -> tuple[Floats, Floats]:
    """all-MiniLM-L6-v2's 384 values for each film's title and genres."""
    from huggingface_hub import hf_hub_download
    from onnxruntime import InferenceSession
    from tokenizers import Tokenizer

    with path.open(encoding="utf-8") as rows:
        texts = [f"{row['title']}: {row['genres']}" for row in csv.DictReader(rows)]
    name = "Xenova/all-MiniLM-L6-v2"
    tokenizer = Tokenizer.from_file(hf_hub_download(name, "tokenizer.json")).compile()
    session = InferenceSession(hf_hub_download(name, "onnx/model.onnx"))

    def embed(text: str) -> Floats:
        encoded = tokenizer.encode(text)
        ids = np.array([encoded.ids[: sum(encoded.attention_mask)]], dtype=np.int64)
        given = {"input_ids": ids, "attention_mask": 0 * ids + 1, "token_type_ids": 0 * ids}
        return np.asarray(session.run(None, given)[0][0].mean(axis=0))

    return apart(unit(np.stack([embed(text) for text in texts])))


# What makes the vectors of each metric.
SOURCES: dict[str, Callable[[Path], tuple[Floats, Floats]]] = {
    "dot": factors,
    "cosine": sentences,
}


def best(queries: Floats, vectors: Floats, metric: str) -> Indices:
    scores = queries @ (unit(vectors) if metric == "cosine" else vectors).T
    if metric == "distance":
        scores -= (vectors**2).sum(axis=1) / 2
    return np.argpartition(-scores, DEPTH, axis=1)[:, :DEPTH].astype(np.int64)


def recall(found: Indices, truth: Indices) -> float:
    return 100 * float((found[:, :, None] == truth[:, None, :]).any(axis=1).mean())


def packed(sneq: str, folder: Path, metric: str, bits: int) -> Indices:
    model, vectors, queries = (folder / name for name in ("m.sneq", "base.npy", "queries.npy"))
    flags = [f"--metric={metric}", f"--bits={bits}"]
    subprocess.run([sneq, "pack", str(vectors), *flags, "-o", str(model)], check=True)
    ask = [sneq, "recommend", str(model), "--vectors", str(queries), "--format=json"]
    rows = json.loads(subprocess.check_output(ask))
    return np.array([int(row["node"]) for row in rows]).reshape(-1, DEPTH)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sneq")
    parser.add_argument("data", type=Path)
    parser.add_argument("--metric", choices=SOURCES, required=True)
    parser.add_argument("--bits", type=int, nargs="+", required=True)
    parser.add_argument("--folder", type=Path, required=True)
    args = parser.parse_args()

    folder: Path = args.folder
    if not (folder / "queries.npy").exists():
        folder.mkdir(parents=True, exist_ok=True)
        for name, made in zip(("base", "queries"), SOURCES[args.metric](args.data), strict=True):
            np.save(folder / name, np.ascontiguousarray(made))
    vectors, queries = (np.load(folder / f"{name}.npy") for name in ("base", "queries"))
    truth = best(queries, vectors, args.metric)

    def by_faiss(quantiser: Callable[[Floats, int, int], Floats], bits: int) -> float:
        kept = folder / f"{quantiser.__name__}-{bits}.json"
        if not kept.exists():
            decoded = quantiser(vectors, bits, len(vectors))
            rankings = {args.metric, "distance"} if args.metric == "cosine" else {args.metric}
            found = max(recall(best(queries, decoded, each), truth) for each in rankings)
            kept.write_text(json.dumps(found))
        return float(kept.read_text())

    figures = {
        "OPQ": [by_faiss(opq, bits) for bits in args.bits],
        "LSQ": [by_faiss(lsq, bits) for bits in args.bits],
        "sneq": [recall(packed(args.sneq, folder, args.metric, bits), truth) for bits in args.bits],
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
