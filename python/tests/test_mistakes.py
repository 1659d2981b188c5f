"""Arguments that could be read in a way that the user did not mean."""

import pickle

import numpy as np
import pandas as pd
import pytest
from conftest import hum, train

import sneq


def test_a_dense_matrix_is_no_list_of_histories(model):
    with pytest.raises(ValueError, match="`histories` could be a matrix"):
        model.recommend_many(histories=np.eye(4, dtype=int))


def test_a_mask_is_no_list_of_ids(model):
    with pytest.raises(TypeError, match="`without` must be a list of ids, not a mask"):
        model.recommend(like=model.ids[:1], without=np.arange(5) < 2)


def test_a_rating_beside_an_item_is_no_item():
    with pytest.raises(ValueError, match=r"holds \(7, 4.5\)"):
        train({"ann": [(7, 4.5), (8, 3)], "bo": [(7, 1)]})


def test_vectors_keep_their_keys():
    vectors = {(0, 1): [1.0, 0.1], (5, 1): [0.1, 1.0], (9, 2): [-1.0, 0.2]}
    packed = sneq.pack(vectors, verbose=False)
    found = packed.recommend_many(vectors={"up": [0.0, 2.0], "left": [-3.0, 0.0]}, k=1)
    assert {key: list(own.ids) for key, own in found.items()} == {"up": [(5, 1)], "left": [(9, 2)]}


def test_a_renamed_channel_is_not_moved_to_the_end():
    frame = pd.DataFrame(hum(500, channels=3), columns=["a", "b", "c"])
    monitor = sneq.Monitor(window=64).fit(frame)
    with pytest.raises(ValueError, match="has a column `z` and lacks `a`"):
        monitor.run(frame.rename(columns={"a": "z"}))


def test_a_pickle_notices_that_its_file_has_changed():
    points = np.random.default_rng(0).normal(size=(60, 4)) + np.repeat([[9], [-9]], [20, 40], 0)
    np.save("points.npy", points)
    saved = pickle.dumps(sneq.SpectralClustering(2).fit("points.npy"))
    assert list(pickle.loads(saved).predict(points[:2])) == [0, 0]
    np.save("points.npy", points[::-1])
    with pytest.raises(ValueError, match="has changed"):
        pickle.loads(saved).predict(points[:2])
