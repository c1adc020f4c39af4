"""What every FastAPI service has: request metrics, and uvicorn on the configured address."""

import os

import uvicorn
from fastapi import FastAPI
from prometheus_fastapi_instrumentator import Instrumentator


def serve(app: FastAPI) -> None:
    Instrumentator(excluded_handlers=["/metrics"]).instrument(app).expose(app)
    host, port = os.environ["LISTEN"].split(":")
    uvicorn.run(app, host=host, port=int(port), log_config=None, access_log=False, timeout_keep_alive=75)
