"""What `cargo xtask python` runs in each new environment, which has only sneq and NumPy."""

import subprocess
import sys
from pathlib import Path

import sneq

ratings, *rows = sys.argv[1:]
lines = Path(ratings).read_text().splitlines(keepends=True)
Path("ratings.csv").write_text("".join(lines[: int(rows[0]) if rows else None]))
model = sneq.train("ratings.csv", bipartite=True, items_only=True, bits=16, steps=5)
found = model.recommend(like=[1, 260], k=5).ids
model.save("films.sneq")
line = [
    Path(sys.executable).with_name("sneq"),
    *["recommend", "films.sneq", "--like", "1", "260", "-k5", "--format=csv"],
]
printed = subprocess.check_output(line, text=True).split()[1:]
assert len(found) == 5 and found == [int(row.split(",")[2]) for row in printed], (found, printed)
print(model, "recommends", found)
