"""Regression testing of diagnoses. This module stays empty: pytest imports it at every start."""
