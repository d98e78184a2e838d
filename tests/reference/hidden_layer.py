"""The hidden layer, with its input weights as a dense matrix."""

import numpy as np
from scipy.linalg import hadamard
from scipy.special import expit

ACTIVATIONS = {"sigmoid": expit, "tanh": np.tanh, "relu": lambda z: np.maximum(z, 0)}


def normalize_rows(X, scaling):
    X = np.asarray(X, dtype=float)
    if scaling == "hellinger":
        X = np.sign(X) * np.sqrt(np.abs(X))
    if scaling in ("hellinger", "l2"):
        norms = np.linalg.norm(X, axis=1, keepdims=True)
        X = X / np.where(norms > 0, norms, 1)
    return X


def build_hadamard_weights(signs, input_signs, gain, n_hidden):
    """Return the first n_hidden columns of gain · √m · [B₁ B₂ ...], for the block size m.

    A block is B = F D₁ T D₂ T D₃ T. T is the orthonormal Hadamard matrix, each D is a diagonal of
    `signs`, and F adds feature j, times input_signs[j], to coordinate j mod m.
    """
    block_size, features = signs.shape[1], np.arange(len(input_signs))
    F = np.zeros((len(features), block_size))
    F[features, features % block_size] = input_signs
    T = hadamard(block_size) / np.sqrt(block_size)
    blocks = [
        ((((F * d1) @ T * d2) @ T) * d3) @ T for d1, d2, d3 in signs.reshape(-1, 3, block_size)
    ]
    return gain * np.sqrt(block_size) * np.hstack(blocks)[:, :n_hidden]


def build_input_weights(layer):
    if layer.weights_ is not None:
        return layer.weights_
    return build_hadamard_weights(layer.signs_, layer.input_signs_, layer.gain_, layer.n_hidden_)


def get_linear_node_mask(layer):
    return np.arange(layer.n_hidden_) >= layer.n_hidden_ - layer.n_linear_


def compute_hidden_output(layer, X):
    """Return H for a fitted HiddenLayer, from its public attributes."""
    scaled = (normalize_rows(X, layer.scaling_) - layer.center_) * layer.scale_
    projected = scaled @ build_input_weights(layer)
    return np.where(
        get_linear_node_mask(layer),
        layer.linear_gain_ * projected,
        ACTIVATIONS[layer.activation](projected + layer.bias_),
    )
