"""A run, from the request to the last alert. Dagster's assets call its stages, one each."""

from stdm.pipeline.stages import Run
from stdm.pipeline.state import Request

__all__ = ["Request", "Run"]
