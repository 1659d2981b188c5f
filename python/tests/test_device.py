import numpy as np
import pytest
from conftest import hum

import sneq


@pytest.mark.filterwarnings("ignore:users' own items")
@pytest.mark.parametrize("names", [True, False])
def test_a_device_answers_as_the_host_does(port, model, names):
    with sneq.Device(port) as device:
        device.push(model, names=names)
        assert device.recommend(like=[100, 101], k=5) == model.recommend(like=[100, 101], k=5)
        asked = {
            "like": [100, 110],
            "dislike": [120],
            "without": [103],
            "diverse": 0.5,
            "explain": True,
        }
        assert device.recommend(**asked) == model.recommend(**asked)
        assert model.keeps(device.status().stamp)
        assert device.recommend(3) == model.recommend(3)
        assert device.classify([100, 129]) == model.classify([100, 129])
        with pytest.raises(sneq.UnknownIdError, match="like: "):
            device.recommend(like=[999])
    with pytest.raises(ConnectionError, match="closed"):
        device.status()
    with sneq.Device(port, model=None if names else model) as device:
        assert device.recommend(like=[100]).ids == model.recommend(like=[100]).ids
        assert (device.status().board, device.status().monitor) == ("pico", None)


def test_it_learns_and_watches_as_the_host_does(port):
    with sneq.Device(port) as device:
        host = sneq.Monitor(128, ram=device.status().workspace_bytes).fit(hum(100))
        assert bytes(device.fit(sneq.Monitor(128), hum(100))) == bytes(host)
        host.accept(hum(300))
        device.push(host)
        assert bytes(device.status().monitor) == bytes(host)
        assert device.run(hum(500)).novelty.tolist() == host.run(hum(500)).novelty.tolist()


def test_it_clusters_as_the_host_does(port):
    points = np.random.default_rng(0).normal(size=(60, 4))
    clustering = sneq.SpectralClustering(3, kernel="sign")
    with sneq.Device(port) as device:
        assert (
            device.cluster(clustering, points).tolist() == clustering.fit_predict(points).tolist()
        )


def test_an_absent_device_is_named():
    with pytest.raises(ConnectionError, match="the device on absent"):
        sneq.Device("absent")
