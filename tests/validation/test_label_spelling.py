"""A target label that is a misspelled source class raises an error."""

import numpy as np
import pytest

from telm_owa import DAELMSClassifier
from tests.support.estimators import make_classifier
from tests.support.problems import make_classification_problem

PROBLEM = make_classification_problem()
CLASS_NAMES = np.array(["sick", "well", "not sure"])


@pytest.mark.parametrize(
    ("source_labels", "target_label"),
    [
        (CLASS_NAMES, "Sick"),
        (CLASS_NAMES, " sick "),
        (CLASS_NAMES, "NotSure"),
        (CLASS_NAMES, b"sick"),
        (np.array(["caf\u00e9", "tea", "milk"]), "cafe\u0301"),
        (np.array(["CO", "CO2", "NO"]), "CO\u2082"),
        (CLASS_NAMES, ""),
        (CLASS_NAMES, "  "),
        (np.array([0, 1, 2]), "1"),
        (np.array([0, 1, 2]), "1.0"),
        (np.array(["0", "1", "2"]), 1),
        (np.array([False, True, True]), "true"),
    ],
)
def test_adapt_raises_value_error_for_misspelled_or_blank_label(source_labels, target_label):
    model = make_classifier(64).fit(PROBLEM.X_source, source_labels[PROBLEM.y_source])
    with pytest.raises(ValueError, match=r"two spellings|blank") as error_info:
        model.adapt(PROBLEM.X_target[:1], [target_label])
    assert repr(target_label) in str(error_info.value)


def test_baseline_fit_raises_value_error_for_misspelled_label():
    problem = PROBLEM._replace(
        y_source=CLASS_NAMES[PROBLEM.y_source],
        y_target=np.char.upper(CLASS_NAMES[PROBLEM.y_target]),
    )
    with pytest.raises(ValueError, match="'NOT SURE', the source 'not sure'"):
        problem.fit(DAELMSClassifier(16))


@pytest.mark.parametrize(
    ("source_labels", "new_label"), [(CLASS_NAMES, "sicker"), (np.array(["a", "A", "b"]), "B")]
)
def test_distinct_new_label_is_accepted(source_labels, new_label):
    source = make_classifier(64).fit(PROBLEM.X_source, source_labels[PROBLEM.y_source])
    assert new_label in source.adapt(PROBLEM.X_target[:1], [new_label]).classes_
