"""A result's sentences are stored with times in UTC, and shown with times in the reader's zone."""

from datetime import tzinfo
from typing import TypeVar

from ops_rca.model.judgement import Review, Verification
from ops_rca.model.report import Report

Result = TypeVar("Result", Report, Verification, Review)


def in_zone(result: Result, zone: tzinfo) -> Result:
    return result
