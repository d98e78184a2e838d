"""The records of format 3, which `save` writes. docs/saved-models.md describes them.

They are those of format 2, with more keys, and with none that holds a stream's rows. A new
attribute needs one key here, and a default in its class for the files of older formats.
"""

from ..._model.sample_summary import DenseMoments, SampleSummary, SparseMoments
from ..._model.stream import AlphaSelection, LayerRows, RowCounts
from ..schema import Field, RecordSchema
from . import v2


def _revise_record(
    name: str,
    added_fields: dict[str, Field],
    removed_keys: tuple[str, ...] = (),
    local_dimensions: str = "",
) -> RecordSchema:
    schema = v2.RECORDS[name]
    fields = {key: field for key, field in schema.fields.items() if key not in removed_keys}
    return RecordSchema(
        schema.record_class,
        fields | added_fields,
        f"{schema.local_dimensions} {local_dimensions}".strip(),
    )


RECORDS = {
    **{name: schema for name, schema in v2.RECORDS.items() if name != "Examples"},
    "MultiLabel": _revise_record("MultiLabel", {"names": Field("names", "C")}),
    "Values": _revise_record(
        "Values",
        {
            "names": Field("names", "C"),
            "code_frequencies": Field("code_frequencies", "code_count 2"),
        },
        local_dimensions="code_count",
    ),
    "Summary": _revise_record(
        "Summary",
        {
            "loo_accuracy": Field("loo_accuracy"),
            "duplicate_radius": Field("duplicate_radius"),
            "distinct_fraction": Field("distinct_fraction"),
            "out_of_group_errors": Field("out_of_group_errors", "C"),
            "group_mean_variance": Field("group_mean_variance", "C"),
            "log_prior": Field("log_prior", "28 9"),
        },
    ),
    "Stream": _revise_record(
        "Stream",
        {
            "layer_rows": Field("layer_rows"),
            "saved_rows": Field("saved_rows"),
            "uses_cross_validation": Field("uses_cross_validation"),
            "alpha_selection": Field("alpha_selection"),
        },
        removed_keys=("pending", "sample_keys"),
    ),
    "Totals": _revise_record("Totals", {}, removed_keys=("sample",)),
    "RowCounts": RecordSchema(
        RowCounts,
        {"row_count": Field("row_count"), "class_totals": Field("class_totals", "class_count")},
    ),
    "LayerRows": RecordSchema(
        LayerRows,
        {
            "counts": Field("counts"),
            "sample_size": Field("sample_size"),
            "norm_quantiles": Field("norm_quantiles", "9"),
        },
    ),
    "AlphaSelection": RecordSchema(
        AlphaSelection,
        {
            "counts": Field("counts"),
            "y_variance": Field("y_variance", "C"),
            "options": Field("options"),
            "alpha": Field("alpha"),
            "loo_errors": Field("loo_errors", "C"),
            "error_std": Field("error_std", "C"),
            "temperature": Field("temperature"),
            "loo_accuracy": Field("loo_accuracy"),
        },
    ),
    "SampleSummary": RecordSchema(
        SampleSummary,
        {
            "class_totals": Field("class_totals", "class_count"),
            "class_sizes": Field("class_sizes", "class_count"),
            "uses_square_roots": Field("uses_square_roots"),
            "moments": Field("moments"),
        },
    ),
    "DenseMoments": RecordSchema(
        DenseMoments,
        {
            "class_means": Field("class_means", "class_count d"),
            "factors": Field("factors", "factor_count d"),
            "residual_std": Field("residual_std", "d"),
        },
    ),
    "SparseMoments": RecordSchema(
        SparseMoments,
        {
            "densities": Field("densities", "class_count d"),
            "value_mean": Field("value_mean", "d"),
            "value_std": Field("value_std", "d"),
        },
    ),
}
