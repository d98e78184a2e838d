"""The ridge fit of a source domain or a single-domain ELM, from rows or sufficient statistics."""

from functools import partial

from .._model.layer import HiddenLayerConfig, Layer
from .._model.model import FittedModel, SelectedHyperparameters, SourceModel
from .._model.options import FitOptions
from .._model.output_layer import OutputLayer
from .._model.outputs import Outputs
from .._model.statistics import FeatureStatistics, SourceStatistics
from .._model.stream import AccumulatorConfig, StreamStatistics
from .._native import core
from .._validation.arrays import FloatArray
from .._validation.dataset import EncodedDataset
from .._validation.features import FeatureInfo
from .layer import draw_dense_weights
from .progress import run_with_progress


def fit_source(
    feature_info: FeatureInfo,
    outputs: Outputs,
    dataset: EncodedDataset,
    hidden: HiddenLayerConfig | Layer,
    options: FitOptions,
    n_threads: int,
    verbose: bool = False,
) -> FittedModel:
    row_count = len(dataset)
    form = options.resolve_form(row_count, hidden.n_hidden)
    arguments = dataset.to_native(), options, form, n_threads
    if isinstance(hidden, Layer):
        layer, task = hidden, partial(core.fit_source, hidden.native, *arguments)
        result = run_with_progress(verbose, row_count, task)
    else:
        config = draw_dense_weights(hidden, feature_info.count)
        fitted_layer, result = run_with_progress(
            verbose, row_count, partial(core.fit_layer_and_source, config, *arguments)
        )
        layer = Layer.from_native(hidden, fitted_layer)
    return _build_model(feature_info, outputs, layer, options, form, result)


def make_accumulator_config(layer: Layer, sample: EncodedDataset) -> AccumulatorConfig:
    return AccumulatorConfig.from_native(
        layer, core.compute_shift(layer.native, sample.to_native())
    )


def compute_sufficient_statistics(
    config: AccumulatorConfig, dataset: EncodedDataset, n_threads: int, verbose: bool = False
) -> FloatArray:
    task = partial(
        core.accumulate_statistics, config.layer.native, dataset.to_native(), config, n_threads
    )
    return run_with_progress(verbose, len(dataset), task)


def fit_from_statistics(
    feature_info: FeatureInfo,
    outputs: Outputs,
    statistics: StreamStatistics,
    options: FitOptions,
    n_threads: int,
) -> FittedModel:
    config = statistics.accumulator_config
    assert statistics.sample is not None
    result = core.fit_source_from_statistics(
        config.layer.native,
        statistics.sufficient_statistics,
        config,
        statistics.sample.to_native(),
        options,
        n_threads,
    )
    return _build_model(feature_info, outputs, config.layer, options, "primal", result)


def _build_model(
    feature_info: FeatureInfo,
    outputs: Outputs,
    layer: Layer,
    options: FitOptions,
    form: str,
    result: "core.SourceFit",
) -> FittedModel:
    output_layer = OutputLayer.from_native(result.output_layer, outputs.fixed_temperature)
    alpha, statistics = result.alpha, result.statistics
    if statistics is None:
        hyperparameters, source = SelectedHyperparameters(alpha=alpha), None
    else:
        hyperparameters = SelectedHyperparameters(source_alpha=alpha)
        feature_statistics = statistics.feature_statistics
        source = SourceModel(
            options,
            SourceStatistics.from_native(statistics),
            FeatureStatistics.from_native(feature_statistics) if feature_statistics else None,
        )
    return FittedModel(feature_info, outputs, layer, output_layer, form, hyperparameters, source)
