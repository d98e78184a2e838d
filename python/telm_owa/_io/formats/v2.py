"""The records of format 2, which is frozen. An attribute without a key takes its default."""

from ..._model.layer import FittedTransformer, HiddenLayerConfig, Layer
from ..._model.model import FittedModel, SelectedHyperparameters, SourceModel
from ..._model.neighbor_blending import StoredNeighbors
from ..._model.options import FitOptions
from ..._model.output_layer import OutputLayer, Uncertainty
from ..._model.outputs import ClassificationOutputs, MultilabelOutputs, RegressionOutputs
from ..._model.statistics import FeatureStatistics, SourceStatistics
from ..._model.stream import AccumulatorConfig, Stream, StreamStatistics
from ..._validation.dataset import EncodedDataset
from ..._validation.features import FeatureInfo
from ..schema import Field, RecordSchema

RECORDS = {
    "Transformer": RecordSchema(
        FittedTransformer, {"columns": Field("feature_info"), "layer": Field("layer")}
    ),
    "Model": RecordSchema(
        FittedModel,
        {
            "columns": Field("feature_info"),
            "outputs": Field("outputs"),
            "layer": Field("layer"),
            "solution": Field("output_layer"),
            "form": Field("form"),
            "chosen": Field("hyperparameters"),
            "source": Field("source"),
            "stored_rows": Field("stored_neighbors"),
        },
        local_dimensions="L C",
    ),
    "Columns": RecordSchema(
        FeatureInfo, {"count": Field("count", "d"), "names": Field("names", "d")}
    ),
    "Classes": RecordSchema(ClassificationOutputs, {"labels": Field("classes", "C")}),
    "MultiLabel": RecordSchema(
        MultilabelOutputs, {"labels": Field("classes", "C"), "dtype": Field("dtype")}
    ),
    "Values": RecordSchema(
        RegressionOutputs, {"count": Field("count", "C"), "is_flat": Field("is_1d")}
    ),
    "Layer": RecordSchema(
        Layer,
        {
            "recipe": Field("config"),
            "scaling": Field("scaling"),
            "center": Field("center", "d"),
            "scale": Field("scale", "d"),
            "activation": Field("activation"),
            "bias": Field("bias", "L"),
            "weights": Field("input_weights", "d L"),
            "signs": Field("signs", "sign_rows sign_columns"),
            "input_signs": Field("input_signs", "d"),
            "gain": Field("gain"),
            "n_linear": Field("n_linear"),
            "linear_gain": Field("linear_gain"),
            "is_frozen": Field("is_frozen"),
        },
    ),
    "Recipe": RecordSchema(
        HiddenLayerConfig,
        {
            "n_hidden": Field("n_hidden", "L"),
            "activation": Field("activation"),
            "kind": Field("weight_distribution"),
            "weights": Field("input_weights", "d L"),
            "bias": Field("bias", "L"),
            "gain": Field("gain"),
            "scaling": Field("scaling"),
            "seed": Field("seed"),
        },
        local_dimensions="L",
    ),
    "Solution": RecordSchema(
        OutputLayer,
        {
            "weights": Field("output_weights", "L C"),
            "intercept": Field("intercept", "C"),
            "temperature": Field("temperature"),
            "spread": Field("output_scale", "C"),
            "uncertainty": Field("uncertainty"),
        },
    ),
    "Uncertainty": RecordSchema(
        Uncertainty,
        {
            "deviation": Field("error_std", "C"),
            "center": Field("center", "d"),
            "usual": Field("reference_norms", "3"),
        },
    ),
    "Chosen": RecordSchema(
        SelectedHyperparameters,
        {
            "source_alpha": Field("source_alpha"),
            "alpha": Field("alpha"),
            "source_weight": Field("source_weight"),
            "alignment_weight": Field("alignment_weight"),
            "unlabeled_weight": Field("unlabeled_weight"),
            "graph_weight": Field("graph_weight"),
        },
    ),
    "Source": RecordSchema(
        SourceModel,
        {
            "settings": Field("options"),
            "summary": Field("statistics"),
            "inputs": Field("feature_statistics"),
            "model": Field("model"),
        },
        local_dimensions="C",
    ),
    "Settings": RecordSchema(
        FitOptions,
        {
            "penalty": Field("ridge_alpha"),
            "fit_intercept": Field("fit_intercept"),
            "form": Field("form"),
            "mixed": Field("use_mixed_precision"),
            "needs_uncertainty": Field("needs_uncertainty"),
            "alignment": Field("alignment"),
            "hidden": Field("hidden_description"),
            "alpha": Field("target_alpha"),
            "source_weight": Field("source_weight"),
            "alignment_weight": Field("alignment_weight"),
        },
    ),
    "Summary": RecordSchema(
        SourceStatistics,
        {
            "is_centred": Field("is_centered"),
            "weight": Field("total_weight"),
            "scatter": Field("scatter_trace"),
            "mean": Field("hidden_mean", "L"),
            "target_mean": Field("y_mean", "C"),
            "cross": Field("cross_moment", "C L"),
            "target_gram": Field("y_gram", "C C"),
            "basis": Field("basis", "rank L"),
            "coefficients": Field("coefficients", "C rank"),
            "fitted_gram": Field("fitted_gram", "rank rank"),
            "fitted_cross": Field("fitted_cross", "C rank"),
            "solve_error": Field("solve_error"),
            "errors": Field("loo_errors", "C"),
            "linear_ratio": Field("linear_ratio"),
        },
    ),
    "Inputs": RecordSchema(
        FeatureStatistics,
        {
            "mean": Field("mean", "d"),
            "deviation": Field("std", "d"),
            "slopes": Field("slopes", "C d"),
            "target_mean": Field("y_mean", "C"),
            "n_rows": Field("row_count"),
        },
    ),
    "StoredRows": RecordSchema(
        StoredNeighbors,
        {
            "center": Field("center", "L"),
            "directions": Field("directions", "N L"),
            "scores": Field("scores", "N C"),
        },
        local_dimensions="N",
    ),
    "Stream": RecordSchema(
        Stream,
        {
            "columns": Field("feature_info"),
            "outputs": Field("outputs"),
            "settings": Field("options"),
            "hidden": Field("hidden"),
            "pending": Field("pending_batches"),
            "totals": Field("statistics"),
            "sample_keys": Field("sample_keys", "sample_size"),
            "model": Field("model"),
        },
    ),
    "Totals": RecordSchema(
        StreamStatistics,
        {
            "summing": Field("accumulator_config"),
            "sums": Field("sufficient_statistics", "packed_size"),
            "n_rows": Field("row_count"),
            "sample": Field("sample"),
        },
    ),
    "Summing": RecordSchema(
        AccumulatorConfig,
        {
            "layer": Field("layer"),
            "hidden_shift": Field("hidden_shift", "L"),
            "target_shift": Field("y_shift", "C"),
        },
    ),
    "Examples": RecordSchema(
        EncodedDataset,
        {
            "rows": Field("features", "N d"),
            "targets": Field("y", "N [C]"),
            "n_outputs": Field("n_outputs", "C"),
            "weights": Field("sample_weight", "N"),
            "totals": Field("class_totals", "class_count"),
        },
        local_dimensions="N",
    ),
}
