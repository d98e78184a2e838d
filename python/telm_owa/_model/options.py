"""The validated estimator parameters that determine a fit's result."""

from .._validation.record import Record


class FitOptions(Record):
    """None stands for "auto" in the numeric fields."""

    ridge_alpha: float | None  # `source_alpha` if the estimator has it, and otherwise `alpha`
    fit_intercept: bool
    form: str
    use_mixed_precision: bool
    needs_uncertainty: bool  # True for regression
    # The remaining fields are set only for TELM-OWA.
    alignment: str | None = None
    hidden_description: str = ""  # lets `adapt` detect a change of the parameter `hidden`
    target_alpha: float | None = None
    source_weight: float | None = None
    alignment_weight: float | None = None

    def resolve_form(self, row_count: int, n_hidden: int) -> str:
        """For "auto", choose the smaller system: L×L ("primal") or N×N ("dual")."""
        if self.form != "auto":
            return self.form
        return "primal" if row_count >= n_hidden else "dual"
