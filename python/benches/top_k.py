"""The CPU time of `top_k` on 1,000 queries, from Python and from Rust, as `name value` lines."""

import resource
import subprocess
import sys
import time

import numpy as np

import sneq

QUERIES, K, TURNS = 1000, 50, 9
SECONDS_A_TURN = 0.5


def in_rust(program: str, path: str, rounds: int) -> tuple[float, int]:
    """The seconds that the process took, and the sum of its last answers."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    total = int(subprocess.check_output([program, path, str(rounds)]))
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, total


def in_python(model: sneq.Model, rounds: int) -> tuple[float, int]:
    queries = np.arange(QUERIES) * model.describe()["nodes"] // QUERIES
    start = time.process_time()
    for _ in range(rounds):
        indices, _scores = model.top_k(queries, k=K, threads=1)
    return time.process_time() - start, int(indices.sum())


def main(program: str, path: str) -> None:
    model = sneq.load(path)
    rounds = int(SECONDS_A_TURN / in_python(model, 1)[0]) + 1
    rust, python = [], []
    for _ in range(TURNS):
        # The shorter run has the costs of starting.
        (start, _), (whole, theirs) = (in_rust(program, path, 1 + more) for more in (0, rounds))
        seconds, ours = in_python(model, rounds)
        if ours != theirs:
            sys.exit("Python and Rust gave different answers")
        rust.append((whole - start) / rounds)
        python.append(seconds / rounds)
    print("rust", np.median(rust))
    print("python", np.median(python))
    print("ratio", np.median(np.divide(python, rust)))


if __name__ == "__main__":
    main(*sys.argv[1:])
