"""Export of a fitted model as an ONNX graph of standard operators."""

from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._config import __version__
from .._estimators.base import BaseELM
from .._estimators.hidden_layer import HiddenLayer
from .._model.layer import FittedTransformer, Layer
from .._model.model import FittedModel
from .._model.outputs import ClassificationOutputs, RegressionOutputs

_OPSET_VERSION, _IR_VERSION = 13, 7  # old enough for embedded runtimes
_MAX_MODEL_BYTES = 2**31 - 2**20  # protobuf's limit on a message, less room for the graph
_FLOAT32_ROUNDOFF = 2.0**-24
# The relative error of a float32 activation. Runtimes approximate the activation functions.
_ACTIVATION_ERROR = 4 * _FLOAT32_ROUNDOFF
_PREACTIVATION_RMS = 2.5  # for an in-distribution row
_SCORE_TOLERANCE = 2e-5  # on the estimated RMS error of a score, relative to its output_scale
_INPUT_TOLERANCE = 0.01  # on the rounding error of a scaled row, whose norm is about 1
_MAX_INPUT_SCALE = 1e37  # if every feature's scale_ is larger, X underflows in float32
_MAX_LOG10_SCALE = 25  # a scale beyond 10**±this requires float64


class _GraphBuilder:
    def __init__(self, onnx: Any, dtype: type[np.floating[Any]]):
        self.onnx, self.dtype = onnx, dtype
        self.nodes: list[Any] = []
        self.constants: list[Any] = []
        self.outputs: list[Any] = []

    def get_tensor_type(self, dtype: Any) -> int:
        return int(self.onnx.helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))

    def add_constant(self, values: Any, dtype: Any = None) -> str:
        name = f"constant_{len(self.constants)}"
        self.constants.append(
            self.onnx.numpy_helper.from_array(np.asarray(values, dtype or self.dtype), name)
        )
        return name

    def add_node(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """Return the name of the node's output. Each input is a name, or a numeric constant."""
        names = [value if isinstance(value, str) else self.add_constant(value) for value in inputs]
        output_name = f"{operator}_{len(self.nodes)}"
        self.nodes.append(self.onnx.helper.make_node(operator, names, [output_name], **attributes))
        return output_name

    def add_output(self, name: str, value: str, dtype: Any, *row_shape: int) -> None:
        helper, tensor_type = self.onnx.helper, self.get_tensor_type(dtype)
        self.nodes.append(helper.make_node("Identity", [value], [name]))
        self.outputs.append(helper.make_tensor_value_info(name, tensor_type, ["N", *row_shape]))


def to_onnx(model: Any) -> Any:
    """Export a fitted model for onnxruntime or a device. It needs the extra ``telm-owa[onnx]``.

    The graph's input is ``X``: dense float32 rows. Its first output is what ``predict`` gives, and
    a classifier's second is what ``predict_proba`` gives. It computes in float32, or in float64
    where the model's weights require that. On in-distribution rows, regression outputs agree with
    ``predict`` to 2e-4 of y's standard deviation, and probabilities to 1e-3.

    Parameters
    ----------
    model : estimator or HiddenLayer of this library

    Returns
    -------
    onnx.ModelProto

    Raises
    ------
    ValueError
        If the model exceeds 2 GiB, its labels have no type in ONNX, or float32 cannot resolve its
        features.

    Examples
    --------
    >>> import numpy as np
    >>> from telm_owa import ELMClassifier, to_onnx
    >>> X = np.random.default_rng(0).normal(size=(100, 3))
    >>> exported = to_onnx(ELMClassifier(64).fit(X, X[:, 0] > 0))
    >>> [output.name for output in exported.graph.output]
    ['label', 'probabilities']
    """
    if not isinstance(model, (BaseELM, HiddenLayer)):
        raise TypeError(f"model must be an estimator of telm_owa, got {type(model).__name__}")
    try:
        onnx = import_module("onnx")
    except ImportError as error:
        raise ImportError("to_onnx needs the extra: pip install 'telm-owa[onnx]'") from error
    state = model._get_state_with_field("layer")
    graph = _GraphBuilder(onnx, _select_dtype(state))
    activations = _add_hidden_layer(graph, state.layer)
    if isinstance(state, FittedModel):
        _add_predictions(graph, state, activations)
    else:
        graph.add_output("hidden", activations, graph.dtype, state.layer.n_hidden)
    helper, input_shape = onnx.helper, ["N", state.feature_info.count]
    X = helper.make_tensor_value_info("X", graph.get_tensor_type(np.float32), input_shape)
    return helper.make_model(
        helper.make_graph(graph.nodes, type(model).__name__, [X], graph.outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", _OPSET_VERSION)],
        ir_version=_IR_VERSION,
        producer_name="telm-owa",
        producer_version=__version__,
    )


def _select_dtype(state: FittedModel | FittedTransformer) -> type[np.floating[Any]]:
    """Select float32 if it is within tolerance, else float64. Raise if neither can be exported."""
    layer, n_outputs, is_within_tolerance = state.layer, 0, True
    input_errors = _FLOAT32_ROUNDOFF * np.abs(layer.center * layer.scale)
    if np.linalg.norm(input_errors) > _INPUT_TOLERANCE or (
        layer.scaling and layer.scale.min() > _MAX_INPUT_SCALE
    ):
        raise ValueError(
            f"ONNX's float32 input cannot resolve the variation in column {input_errors.argmax()}; "
            "subtract its offset or rescale it, and fit again"
        )
    if isinstance(state, FittedModel):
        if state.stored_neighbors:
            raise ValueError(
                "this model from format 1 predicts with stored target rows, which ONNX export does "
                "not support; adapt it again"
            )
        n_outputs, is_within_tolerance = state.outputs.count, _are_float32_scores_accurate(state)
    log10_scales = np.log10(np.abs(layer.scale[layer.scale != 0]))
    is_in_range = (np.abs(log10_scales) < _MAX_LOG10_SCALE).all()
    dtype = np.float32 if is_within_tolerance and is_in_range else np.float64
    constant_count = (layer.n_hidden + 4) * (len(layer.center) + n_outputs + 2)  # an upper bound
    if (byte_count := np.dtype(dtype).itemsize * constant_count) > _MAX_MODEL_BYTES:
        raise ValueError(
            f"the model requires {byte_count:,} bytes, and ONNX's limit is 2 GiB; "
            "use fewer hidden nodes or features"
        )
    return dtype


def _are_float32_scores_accurate(model: FittedModel) -> bool:
    """Estimate each score's RMS error as ε_h rms(h) ‖β‖ + ε |intercept|."""
    model.get_predictor(use_mixed_precision=True)  # validates attributes that the user assigned
    output_layer, output_scale = model.output_layer, model.output_layer.output_scale
    activation_rms = model.layer.native.estimate_output_scale(_PREACTIVATION_RMS)
    weight_norms = np.linalg.norm(output_layer.output_weights, axis=0)
    errors = _ACTIVATION_ERROR * activation_rms * weight_norms
    errors += _FLOAT32_ROUNDOFF * np.abs(output_layer.intercept)
    is_in_range = (output_scale > 10.0**-_MAX_LOG10_SCALE) & (output_scale < 10.0**_MAX_LOG10_SCALE)
    return bool((is_in_range & (errors <= _SCORE_TOLERANCE * output_scale)).all())


def _add_input_scaling(graph: _GraphBuilder, layer: Layer) -> str:
    add_node, X = graph.add_node, "X"
    if graph.dtype is not np.float32:
        X = add_node("Cast", X, to=graph.get_tensor_type(graph.dtype))
    if layer.scaling == "hellinger":
        X = add_node("Mul", add_node("Sign", X), add_node("Sqrt", add_node("Abs", X)))
    if layer.scaling in ("hellinger", "l2"):
        min_divisor = np.finfo(graph.dtype).tiny  # a row of zeros stays zero
        # Dividing by max(abs(x)) first keeps the squares from overflowing.
        max_magnitudes = add_node("ReduceMax", add_node("Abs", X), axes=[1])
        X = add_node("Div", X, add_node("Max", max_magnitudes, min_divisor))
        norms = add_node("Sqrt", add_node("ReduceSumSquare", X, axes=[1]))
        X = add_node("Div", X, add_node("Max", norms, min_divisor))
    # center = high + low, so that rounding it to graph.dtype adds no error.
    center_high = layer.center.astype(graph.dtype)
    centered = add_node("Sub", add_node("Sub", X, center_high), layer.center - center_high)
    return add_node("Mul", centered, layer.scale)


def _add_hidden_layer(graph: _GraphBuilder, layer: Layer) -> str:
    add_node, X = graph.add_node, _add_input_scaling(graph, layer)
    input_weights = layer.input_weights
    if input_weights is None:
        input_weights = layer.native.compute_dense_weights()
    n_nonlinear = layer.n_hidden - layer.n_linear
    projections = add_node("MatMul", X, input_weights[:, :n_nonlinear])
    preactivations = add_node("Add", projections, layer.bias[:n_nonlinear])
    nonlinear = add_node(layer.activation.capitalize(), preactivations)
    if layer.n_linear == 0:
        return nonlinear
    linear = add_node("MatMul", X, layer.linear_gain * input_weights[:, n_nonlinear:])
    return add_node("Concat", nonlinear, linear, axis=1)


def _add_predictions(graph: _GraphBuilder, model: FittedModel, activations: str) -> None:
    add_node, outputs, output_layer = graph.add_node, model.outputs, model.output_layer
    scores = add_node("MatMul", activations, output_layer.output_weights)
    scores = add_node("Add", scores, output_layer.intercept)
    if isinstance(outputs, RegressionOutputs):
        if outputs.is_1d:
            scores = add_node("Squeeze", scores, graph.add_constant([1], np.int64))
            graph.add_output("prediction", scores, graph.dtype)
        else:
            graph.add_output("prediction", scores, graph.dtype, outputs.count)
        return
    temperature = output_layer.temperature
    if isinstance(outputs, ClassificationOutputs):
        classes = _convert_classes(outputs.classes)
        class_indices = add_node("ArgMax", scores, axis=1, keepdims=0)
        labels = add_node("Gather", graph.add_constant(classes, classes.dtype), class_indices)
        graph.add_output("label", labels, classes.dtype)
        probabilities = add_node("Softmax", add_node("Div", scores, temperature), axis=1)
    else:
        is_positive = add_node("Greater", scores, 0)
        indicators = add_node("Cast", is_positive, to=graph.get_tensor_type(outputs.dtype))
        graph.add_output("label", indicators, outputs.dtype, outputs.count)
        probabilities = add_node("Sigmoid", add_node("Mul", scores, 2 / temperature))
    graph.add_output("probabilities", probabilities, graph.dtype, outputs.count)


def _convert_classes(classes: NDArray[Any]) -> NDArray[Any]:
    """Return native-endian numbers, or an object array, which ONNX stores as strings."""
    labels = classes.tolist()
    if all(isinstance(label, str) for label in labels):
        return np.array(list(map(str, labels)), object)
    if classes.dtype.kind in "biuf" and classes.itemsize <= 8:
        return classes.astype(classes.dtype.newbyteorder("="))
    raise ValueError(
        f"ONNX has no type for labels such as {classes[0]!r}; "
        "assign strings or numbers to the model's classes_ first"
    )
