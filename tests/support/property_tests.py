"""Hypothesis settings for reproducible property tests."""

from hypothesis import settings


def make_seeded_settings(max_examples, **options):
    """Return settings that draw the same examples in every run, with no deadline."""
    return settings(
        max_examples=max_examples, derandomize=True, database=None, deadline=None, **options
    )
