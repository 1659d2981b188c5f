"""The manual's examples run, and the package says what it is."""

import inspect
import re
from pathlib import Path

import pytest

import sneq

ROOT = Path(__file__).parents[2]


def test_the_examples_run(data, port):
    for name in ["ratings.csv", "movies.csv"]:
        Path(name).symlink_to(data / "graphs/movielens" / name)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    assert blocks
    exec("".join(blocks).replace("/dev/ttyACM0", str(port)), {})


@pytest.mark.parametrize("name", [name for name in sneq.__all__ if name != "__version__"])
def test_everything_public_has_a_docstring(name):
    own = getattr(sneq, name)
    members = [member for key, member in vars(own).items() if not key.startswith("_")]
    ours = [
        member for member in members if inspect.isfunction(member) or isinstance(member, property)
    ]
    assert all(each.__doc__ for each in [own, *ours])
