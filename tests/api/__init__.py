"""The estimator interface, alone and inside scikit-learn and skada."""
