"""Pydantic types shared by every layer."""
