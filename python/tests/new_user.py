"""What `cargo xtask python` runs in each new environment, which has only sneq and NumPy."""

import subprocess
import sys
from pathlib import Path

import sneq

ratings, steps = sys.argv[1:]
model = sneq.train(ratings, bipartite=True, items_only=True, bits=16, steps=int(steps))
found = model.recommend(like=[1, 260], k=5).ids
model.save("films.sneq")
line = [
    Path(sys.executable).with_name("sneq"),
    *["recommend", "films.sneq", "--like", "1", "260", "-k5", "--format=csv"],
]
rows = subprocess.check_output(line, text=True).split()[1:]
assert len(found) == 5 and found == [int(row.split(",")[2]) for row in rows], (found, rows)
print(model, "recommends", found)
