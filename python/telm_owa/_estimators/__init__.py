"""The scikit-learn API: estimator classes, pipelines, model selection, `save` and `load`."""
