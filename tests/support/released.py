"""What the first release offered."""

from pathlib import Path

import yaml

RELEASED = yaml.safe_load((Path(__file__).parents[2] / "fixtures" / "released" / "v1.yaml").read_text())
