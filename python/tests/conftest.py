import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import sneq

QUICK = {"steps": 3, "bits": 16, "verbose": False}
QUICK_FLAGS = ["--steps=3", "--bits=16"]


def train(*inputs, **options):
    return sneq.train(*inputs, **{**QUICK, **options})


def command(*arguments, **run):
    """The standard output of the `sneq` command."""
    line = [sys.executable, "-m", "sneq", *map(str, arguments)]
    ended = subprocess.run(line, capture_output=True, check=False, **run)
    assert ended.returncode == 0, ended.stderr.decode()
    return ended.stdout


def command_rows(*arguments):
    return [line.split(",") for line in command(*arguments, "--format=csv").decode().split()[1:]]


def from_environment(name, remedy):
    if name not in os.environ:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not set; {remedy}")
    return Path(os.environ[name])


def hum(size, rows=6400, channels=1):
    time = np.arange(rows)[:, None] + np.arange(channels)
    noise = np.random.default_rng(size).integers(-9, 9, time.shape)
    return (size * (time % 9) + noise).astype(np.int16)


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def log():
    """Thirty users, each of whom rates films from one of three groups of ten."""
    random = np.random.default_rng(0)
    users = random.integers(0, 30, 240)
    return pd.DataFrame(
        {
            "user": users + 1,
            "item": 100 + 10 * (users % 3) + random.integers(0, 10, 240),
            "rating": random.integers(1, 11, 240) / 2,
            "when": pd.Timestamp("2024-01-31") + pd.to_timedelta(random.permutation(240), "h"),
        }
    )


@pytest.fixture(scope="session")
def films():
    items = np.arange(100, 130)
    return pd.DataFrame(
        {
            "item": items,
            "title": [f"Film, no. {item}" for item in items],
            "genres": [f"g{item // 10}|g{item % 2}" for item in items],
            "minutes": 80.5 + items % 7,
        }
    )


@pytest.fixture(scope="session")
def model(log, films):
    labels = {item: f"shelf {item // 10}" for item in range(100, 130)}
    return train(log, films, labels, bipartite=True, name_column="title", encoder=True, steps=30)


@pytest.fixture
def port():
    return from_environment("SNEQ_TEST_DEVICE", "`cargo xtask python` starts a device")


@pytest.fixture
def data():
    return from_environment("SNEQ_DATA", "docs/benchmarks.md lists the data")
