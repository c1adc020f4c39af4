"""Settings for a process that is ours alone, and so never made on behalf of a program that imports ops-rca."""

import atexit
import gc
import os
import sys
from functools import cache


@cache
def tune_process() -> None:
    # Imports make many objects and no garbage, so collecting less often, and not at exit, saves about a second.
    gc.set_threshold(1_000_000, 20, 100)
    atexit.register(gc.freeze)
    # Threads that read files need the interpreter only briefly, and should not wait long behind imports for it.
    sys.setswitchinterval(0.0002)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
