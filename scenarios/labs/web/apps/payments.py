"""Stands in for a payment provider. It has no metrics, and its log is not shipped."""

import json
import os
import random
import secrets
import time
from pathlib import Path
from typing import Any

from flask import Flask

app = Flask(__name__)


@app.post("/v1/charges")
def charge() -> Any:
    conduct = json.loads(Path(os.environ["CONDUCT"]).read_text())
    time.sleep(conduct.get("seconds", 0.06) * random.uniform(0.7, 1.3))
    if random.random() < conduct.get("throttled", 0):
        return {"error": "rate_limit_exceeded"}, 429, {"Retry-After": "30"}
    return {"id": f"ch_{secrets.token_hex(6)}", "paid": random.random() > 0.03}
