"""Saved models and the ONNX export."""
