"""Settings: flags over the environment over ops-rca.toml."""

from ops_rca.config.loading import load_settings
from ops_rca.config.settings import Settings

__all__ = ["Settings", "load_settings"]
