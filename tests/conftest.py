from contextlib import nullcontext

import pytest
import sklearn

from tests.support import core_hooks

pytest.register_assert_rewrite("tests.support.assertions")


@pytest.fixture
def large_input_paths():
    """Use threads and the reduced-precision Gram matrix at every input size."""
    with core_hooks.force_large_input_paths():
        yield


@pytest.fixture(params=["cached", "recomputed"])
def hidden_output_storage(request):
    """Run once with H cached between passes, and once with H recomputed in each pass."""
    is_recomputed = request.param == "recomputed"
    with core_hooks.disable_hidden_output_cache() if is_recomputed else nullcontext():
        yield


@pytest.fixture
def skada():
    """The skada module, with metadata routing enabled for the duration of the test."""
    with sklearn.config_context():  # importing skada enables routing for the whole process
        import skada

        sklearn.set_config(enable_metadata_routing=True)
        yield skada
