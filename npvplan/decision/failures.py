"""This module tells a failure of the user's estimator or settings from a fault in npvplan's own code."""

from collections.abc import Iterator
from contextlib import contextmanager


class EstimatorError(Exception):
    """An estimator that the user chose or tuned could not be fitted, or could not predict."""


@contextmanager
def blaming_the_estimator() -> Iterator[None]:
    """Turn an error inside the block into an `EstimatorError`. The block should hold only calls to the estimator."""
    try:
        yield
    except Exception as error:
        raise EstimatorError(reason(error)) from error


def reason(error: BaseException) -> str:
    """Return the type of an error and the start of its message."""
    return str(error) if isinstance(error, EstimatorError) else f"{type(error).__name__}: {str(error).strip()[:600]}"
