"""Models are unchanged by `save` and `load`, pickle and joblib."""

import copy
import datetime as dt
import pickle
from decimal import Decimal
from fractions import Fraction
from types import MappingProxyType

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from telm_owa import ELMRegressor, HiddenLayer, TELMOWAClassifier
from tests.support.archives import save_and_load
from tests.support.arrays import make_object_array
from tests.support.assertions import assert_same_scores
from tests.support.estimators import compute_scores, make_frozen_layer
from tests.support.problems import make_dataset
from tests.support.saved_samples import SAMPLE_NAMES, continue_training

X, y, Y = make_dataset(60)


def pickle_and_unpickle(model, path):
    return pickle.loads(pickle.dumps(model))


def dump_and_load_with_joblib(model, path):
    joblib.dump(model, path)
    return joblib.load(path, mmap_mode="r")


@pytest.mark.parametrize(
    "round_trip", [save_and_load, pickle_and_unpickle, dump_and_load_with_joblib]
)
@pytest.mark.parametrize("has_predicted", [False, True])
@pytest.mark.parametrize("name", SAMPLE_NAMES)
def test_round_trip_preserves_scores_and_further_training(
    samples, path, name, has_predicted, round_trip
):
    model = copy.deepcopy(samples[name])
    if has_predicted:
        compute_scores(model, X)
    loaded = round_trip(model, path)
    assert type(loaded) is type(model)
    assert vars(loaded).keys() == vars(model).keys()
    assert_same_scores(loaded, model, X, 0)
    if (updated := continue_training(loaded, name, X)) is not None:
        assert_same_scores(updated, continue_training(model, name, X), X, 1e-12)


LABELS = {
    "int8": np.int8([-1, 0, 5]),
    "uint64": np.uint64([0, 2**63, 2**64 - 1]),
    "big integers": make_object_array(1, 2**70, 2**71),
    "float32": np.float32([1, 2, 3]),
    "longdouble": np.longdouble([1, 2, 3]),
    "bool": np.array([True, False, True]),
    "unicode": np.array(["é", "猫", ""]),
    "StringDType": np.array(["a", "bb", "c"], "T"),
    "bytes": np.array([b"a", b"\xff", b"c"]),
    "str objects": make_object_array("a", "b\0", "\ud800"),
    "bytes objects": make_object_array(b"a", b"\xff\0", np.bytes_(b"c")),
    "tuples": make_object_array((1, "a"), (1, "b"), (2, "a")),
    "datetime64": np.array(["2020", "2021", "2022"], "M8[ns]"),
    "days": np.array(["2020", "2021", "2022"], "M8[D]"),
    "timedelta64": np.array([1, 2, 3], "m8[s]"),
    "datetime64 objects": make_object_array(*np.array(["2020", "2021", "2022"], "M8[D]")),
    "dates": make_object_array(*(dt.date(2020, 1, day) for day in (1, 2, 3))),
    "times": make_object_array(*map(dt.time, (1, 2, 3))),
    "datetimes": make_object_array(
        *(dt.datetime(2020, 1, 1, 0, 0, 0, n, dt.UTC) for n in (1, 2, 3))
    ),
    "timestamps": make_object_array(*pd.date_range("2020-03-28", periods=3, tz="Europe/Oslo")),
    "timedeltas": make_object_array(*map(dt.timedelta, (-1, 0.5, 3))),
    "decimals": make_object_array(*map(Decimal, ("0.1", "0.20", "3"))),
    "fractions": make_object_array(*map(Fraction, ("1/3", "1/2", "3"))),
}


@pytest.mark.parametrize("label_type", LABELS)
def test_round_trip_preserves_label_type(path, label_type):
    labels = LABELS[label_type][y]
    class_weight = MappingProxyType({labels.tolist()[0]: np.float32(2)})
    model = TELMOWAClassifier(8, class_weight=class_weight).fit(X, labels)
    loaded = save_and_load(model, path)
    assert loaded.classes_.dtype == model.classes_.dtype
    assert loaded.class_weight == class_weight
    assert loaded.predict(X).tolist() == model.predict(X).tolist()
    assert_same_scores(loaded.adapt(X, labels), model.adapt(X, labels), X, 1e-12)


@pytest.mark.parametrize("generator_class", [np.random.RandomState, np.random.Generator])
@pytest.mark.parametrize("bit_generator_name", ["MT19937", "PCG64", "PCG64DXSM", "Philox", "SFC64"])
def test_round_trip_preserves_random_generator_state(path, generator_class, bit_generator_name):
    generator = generator_class(getattr(np.random, bit_generator_name)(3))
    generator.standard_normal(3)
    loaded = save_and_load(ELMRegressor(8, random_state=generator).fit(X, Y), path)
    assert type(loaded.random_state) is generator_class
    np.testing.assert_array_equal(
        loaded.random_state.standard_normal(9), generator.standard_normal(9)
    )


@pytest.mark.parametrize(
    "layer",
    [
        make_frozen_layer(X, np.int64(8)),
        HiddenLayer(weights=X[:6], bias=X[7]),
        HiddenLayer(weights=X[:6].tolist(), bias=tuple(X[7]), scaling=None),
        HiddenLayer(weights=pd.DataFrame(X[:6]), bias=pd.Series(X[7])),
    ],
)
def test_loaded_model_can_be_cloned_and_refitted(path, layer):
    model = ELMRegressor(layer).fit(X, Y)
    assert_same_scores(clone(save_and_load(model, path)).fit(X, Y), model, X)


def test_round_trip_preserves_feature_names(path):
    frame = pd.DataFrame(X, columns=list("abcdef"))
    loaded = save_and_load(ELMRegressor(8).fit(frame, Y), path)
    with pytest.raises(ValueError, match="feature names"):
        loaded.predict(frame[list("bacdef")])


def test_loaded_weights_do_not_depend_on_random_state(path):
    model = ELMRegressor(8, random_state=0).fit(X, Y)
    assert_same_scores(save_and_load(model.set_params(random_state=1), path), model, X, 0)


def test_save_works_after_frozen_layer_is_refitted(path):
    frozen = make_frozen_layer(X, 8)
    model = ELMRegressor(frozen).fit(X, Y)
    frozen.estimator.fit(X[:, :3])
    assert_same_scores(save_and_load(model, path), model, X, 0)
