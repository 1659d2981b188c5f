import pickle
import subprocess
import sys
import xml.dom.minidom
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import command, command_rows, hum
from sklearn.base import clone
from sklearn.datasets import make_moons
from sklearn.exceptions import NotFittedError
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import sneq


@pytest.mark.filterwarnings("ignore")
def test_clustering_passes_scikit_learns_checks():
    check_estimator(sneq.SpectralClustering())


def test_clustering_gives_the_commands_labels_for_old_and_new_points():
    points, new = np.random.default_rng(0).normal(size=(2, 90, 8))
    np.save("points.npy", points)
    np.save("new.npy", new)
    flags = ["cluster", "points.npy", "-k4", "--kernel=sign", "--seed=5", "--standardise"]
    found = sneq.SpectralClustering(4, kernel="sign", random_state=5, standardise=True)
    expected = [int(row[1]) for row in command_rows(*flags)]
    assert (
        found.fit_predict("points.npy").tolist() == found.fit_predict(points).tolist() == expected
    )
    assigned = [int(row[1]) for row in command_rows(*flags, "--assign=new.npy")]
    assert pickle.loads(pickle.dumps(found)).predict(new).tolist() == assigned


def test_clustering_works_in_a_pipeline():
    points, truth = make_moons(200, noise=0.04, random_state=0)
    pipeline = make_pipeline(StandardScaler(), sneq.SpectralClustering(2))
    assert adjusted_rand_score(truth, clone(pipeline).fit_predict(pd.DataFrame(points))) == 1
    with pytest.raises(ValueError, match="`n_clusters` must be a whole number from 1 to 255"):
        sneq.SpectralClustering(300).fit(points)


def test_a_monitor_gives_the_commands_bytes_and_verdicts():
    healthy, today = [hum(100), hum(900)], np.concatenate([hum(900), hum(3000)])
    for name, samples in {"a": healthy[0], "b": healthy[1], "today": today}.items():
        np.save(name, samples)
    command("monitor", "fit", "a.npy", "b.npy", "--window=128", "--rate=8000", "-o", "m.sneq")
    monitor = sneq.Monitor(128, rate=8000, hold=2)
    for form in [healthy, np.array(healthy), ["a.npy", Path("b.npy")]]:
        assert bytes(monitor.fit(form)) == Path("m.sneq").read_bytes()
    rows = command_rows("monitor", "run", "m.sneq", "today.npy", "--hold=2")
    for copy in [
        pickle.loads(pickle.dumps(monitor)),
        sneq.Monitor.load("m.sneq").set_params(hold=2),
    ]:
        found = pickle.loads(pickle.dumps(copy.run(today.ravel().tolist())))
        own = zip(found.states, found.novelty, found.alarms, strict=True)
        assert [[f"{s}", f"{n:.3f}", f"{a:d}"] for s, n, a in own] == [row[2:] for row in rows]
    assert found.alarms[-1] and not found.alarms[0]
    assert xml.dom.minidom.parseString(found._repr_svg_()).documentElement.tagName == "svg"
    monitor.export("m.hex", board="pico")
    assert Path("m.hex").read_bytes() == command(
        "export", "m.sneq", "--as=hex", "--board=pico", "-o-"
    )
    command("monitor", "run", "m.sneq", "a.npy", "--learn", "-o", "m.sneq")
    assert bytes(monitor.partial_fit(healthy[0])) == Path("m.sneq").read_bytes()


def test_a_monitor_accepts_a_new_state():
    monitor = sneq.Monitor(128).fit(hum(100))
    assert (monitor.decision_function(hum(300)) < 0).all()
    state = monitor.accept(hum(300))
    assert monitor.states_[-1] == state > 0
    assert (monitor.predict(hum(300)) == state).all()
    assert monitor.run(hum(300)).alarms.mean() < 0.1


def test_a_monitor_finds_a_frames_channels_by_name():
    samples = np.hstack([hum(100), hum(700)])
    frame = pd.DataFrame(samples, columns=["x", "z"]).assign(time=np.arange(6400) / 8000)
    monitor = sneq.Monitor(128).fit(frame)
    assert bytes(monitor) == bytes(sneq.Monitor(128).fit(samples))
    assert (
        monitor.run(frame[["time", "z", "x"]]).novelty.tolist()
        == monitor.run(frame).novelty.tolist()
    )


def test_a_monitor_works_in_a_pipeline():
    samples = np.concatenate([hum(100), hum(900)])
    pipeline = clone(make_pipeline(StandardScaler(), sneq.Monitor(128, n_clusters=2)))
    with pytest.raises(NotFittedError):
        pipeline[-1].predict(samples)
    assert pipeline.fit(samples).predict(samples).tolist() in (
        [0] * 50 + [1] * 50,
        [1] * 50 + [0] * 50,
    )
    with pytest.raises(ValueError, match=r"`X`.*channel"):
        pipeline[-1].predict(hum(100, channels=3))


def test_numpy_is_all_that_they_need():
    script = """
import sys
sys.modules.update(dict.fromkeys(["sklearn", "scipy", "pandas", "polars", "networkx", "pyarrow"]))
import sneq
print(sneq.SpectralClustering().set_params(n_clusters=2).fit_predict([[0], [1], [90], [91]]))
print(len(sneq.Monitor(16).fit([t * t % 11 for t in range(1600)]).predict(range(32))))
"""
    assert subprocess.check_output([sys.executable, "-c", script]) == b"[0 0 1 1]\n2\n"
