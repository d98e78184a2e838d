"""The state of an estimator that is fitted incrementally."""

from typing import Any, Self

from numpy.typing import NDArray

from .._native import core
from .._validation.arrays import FloatArray
from .._validation.dataset import EncodedDataset
from .._validation.features import FeatureInfo
from .._validation.record import Record
from .layer import HiddenLayerConfig, Layer
from .model import FittedModel
from .options import FitOptions
from .outputs import Outputs
from .sample_summary import SampleSummary


class AccumulatorConfig(Record):
    """Sufficient statistics are additive if they were accumulated with the same configuration.

    The shifts are approximate means of H and Y. Subtracting them avoids cancellation.
    """

    layer: Layer
    hidden_shift: FloatArray
    y_shift: FloatArray

    @classmethod
    def from_native(cls, layer: Layer, native: "core.Shift") -> Self:
        return cls(layer, native.hidden_shift, native.y_shift)


class StreamStatistics(Record):
    """The sufficient statistics of `row_count` rows, and a subsample of those rows."""

    accumulator_config: AccumulatorConfig
    sufficient_statistics: FloatArray  # packed into one vector
    row_count: int
    sample: EncodedDataset | None = None  # in a loaded stream, only of the rows since `save`


class RowCounts(Record):
    """The rows that a stream had at some point."""

    row_count: int
    class_totals: FloatArray  # each class's total weight; a 2-D y counts as one class


class LayerRows(Record):
    """The rows on which a layer was fitted, for detecting that later ones differ."""

    counts: RowCounts
    sample_size: int
    norm_quantiles: FloatArray  # the deciles of ‖x̃‖² in a sample of that size


class AlphaSelection(Record):
    """An alpha and the errors at it, which a stream reuses until they are stale."""

    counts: RowCounts  # this and the next two are as they were at the selection
    y_variance: FloatArray
    options: FitOptions
    alpha: float
    loo_errors: FloatArray | None  # as in SourceStatistics
    error_std: FloatArray | None  # as in Uncertainty
    temperature: float | None  # None to estimate it from the fit
    loo_accuracy: float = 0.0  # as in SourceStatistics


class Stream(Record):
    feature_info: FeatureInfo
    outputs: Outputs
    options: FitOptions  # those of the last chunk
    hidden: HiddenLayerConfig | Layer  # a configuration until there are enough rows for a scaling
    pending_batches: tuple[EncodedDataset, ...] = ()  # copies of rows not yet accumulated
    statistics: StreamStatistics | None = None
    sample_keys: NDArray[Any] | None = None  # one hash for each row of `statistics.sample`
    model: FittedModel | None = None
    layer_rows: LayerRows | None = None  # formats 1 and 2 lack it
    # Whether the layer's search did not see a full sample of the rows. Alpha and the linear nodes'
    # gain are then selected from the statistics.
    uses_cross_validation: bool = False
    alpha_selection: AlphaSelection | None = None
    saved_rows: SampleSummary | None = None  # of the rows before the last save
    saved_model: FittedModel | None = None  # predicts y for the rows drawn from `saved_rows`

    @property
    def keeps_alpha_selection(self) -> bool:
        """Whether alpha is selected before the solve, and not by the solve on the sample."""
        return self.uses_cross_validation or self.saved_rows is not None

    @property
    def latest(self) -> "Stream":
        """The solved equivalent of this stream if one is cached, and otherwise this stream."""
        stream: Stream = self.__dict__.get("_solved", self)
        return stream

    def cache_solved(self, solved: "Stream") -> "Stream":
        """Cache `solved` atomically, unless another thread was first. Return the cached stream."""
        stream: Stream = self.__dict__.setdefault("_solved", solved)
        return stream

    def __getstate__(self) -> dict[str, Any]:
        return Record.__getstate__(self.latest)
