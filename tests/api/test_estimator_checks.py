"""scikit-learn's estimator checks."""

from sklearn.utils.estimator_checks import parametrize_with_checks

from telm_owa import HiddenLayer
from tests.support.estimators import ESTIMATOR_CLASSES


def get_expected_failures(estimator):
    if isinstance(estimator, HiddenLayer):
        return {}
    reason = "leave-one-out omits all of a weighted row, but only one copy of a repeated row"
    return {
        f"check_sample_weight_equivalence_on_{container}_data": reason
        for container in ("dense", "sparse")
    }


@parametrize_with_checks(
    [HiddenLayer(32), *(estimator_class(64) for estimator_class in ESTIMATOR_CLASSES)],
    expected_failed_checks=get_expected_failures,
)
def test_estimator_passes_scikit_learn_check(estimator, check):
    check(estimator)
