"""pytest markers that several test modules use."""

import sys
from importlib.util import find_spec

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

# onnxruntime has no build for Python 3.15. On 3.14 a missing onnxruntime fails the tests.
SKIP_ONNXRUNTIME = sys.version_info >= (3, 15) and find_spec("onnxruntime") is None
ONNXRUNTIME_SKIP_REASON = "onnxruntime has no build for this Python version"

requires_onnxruntime = pytest.mark.skipif(SKIP_ONNXRUNTIME, reason=ONNXRUNTIME_SKIP_REASON)
requires_linux = pytest.mark.skipif(sys.platform != "linux", reason="requires Linux")

parametrize_container = pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
parametrize_fit_intercept = pytest.mark.parametrize("fit_intercept", [True, False])
parametrize_form = pytest.mark.parametrize("form", ["primal", "dual"])
parametrize_precision = pytest.mark.parametrize("precision", ["mixed", "double"])
parametrize_alignment = pytest.mark.parametrize("alignment", ["projection", "paper"])
parametrize_frame_factory = pytest.mark.parametrize(
    "make_frame", [pd.DataFrame, pl.DataFrame, pa.table]
)
