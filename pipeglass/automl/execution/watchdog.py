"""The life of a worker process: serve jobs, keep to time, and never outlive the parent."""

from __future__ import annotations

import contextlib
import ctypes
import gc
import math
import os
import pickle
import signal
import sys
import threading
import time
import warnings
from collections.abc import Iterator
from pathlib import Path
from traceback import walk_stack
from types import FrameType
from typing import Any

import cloudpickle

STARTED, READY = "started", "ready"
SNOOZE_SECONDS = 0.001
_PR_SET_PDEATHSIG = 1


class OutOfTime(BaseException):
    """Not an Exception, so that no estimator's own error handling swallows it."""


@contextlib.contextmanager
def alarm(seconds: float) -> Iterator[None]:
    """Raise OutOfTime in Python code that overruns, which saves killing and replacing the worker.

    Native code does not hear it, and Windows has no such timer: there the parent steps in.
    """
    if seconds <= 0:
        raise OutOfTime
    if math.isinf(seconds) or not hasattr(signal, "setitimer"):
        yield
        return

    def ring(_: int, frame: FrameType | None) -> None:
        if _can_unwind(frame):
            raise OutOfTime
        signal.setitimer(signal.ITIMER_REAL, SNOOZE_SECONDS)

    signal.signal(signal.SIGALRM, ring)
    signal.setitimer(signal.ITIMER_REAL, min(seconds, 1e8))
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def _can_unwind(frame: FrameType | None) -> bool:
    """Whether an exception raised here would leave the process sound for the next job.

    LightGBM frees a model twice, and crashes later, if it is stopped anywhere but between trees.
    """
    stack = [(f.f_globals.get("__name__", ""), f.f_code.co_name) for f, _ in walk_stack(frame)]
    if stack[:1] == [("lightgbm.basic", "update")]:
        return True
    return not any(
        module.startswith(("lightgbm.", "importlib._bootstrap")) or function == "__del__"
        for module, function in stack
    )


def serve(connection: Any, parent: int, idle_seconds: float | None) -> None:
    """Receive the function that does jobs, then answer jobs until the parent is gone."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # An interrupt is the parent's to handle.
    warnings.simplefilter("ignore")
    _tie_to(parent)
    gc.disable()  # Imports make no garbage, and looking for it adds a fifth to their time.
    with contextlib.suppress(EOFError, OSError):
        import sklearn.base  # noqa: F401 (slow, and the parent is busy with the data meanwhile)

        connection.send(STARTED)
        payload = connection.recv_bytes()
        try:
            do_job = pickle.loads(payload)
        except Exception as error:
            connection.send(f"{type(error).__name__}: {error}")
            return
        del payload
        gc.freeze()
        gc.enable()
        connection.send(READY)
        while connection.poll(idle_seconds):
            connection.send_bytes(cloudpickle.dumps(do_job(pickle.loads(connection.recv_bytes()))))


def _tie_to(parent: int) -> None:
    """End this process when the parent ends, even by kill -9."""

    def watch() -> None:
        import psutil

        with contextlib.suppress(psutil.Error):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
    if hasattr(os, "setpgid"):  # So that whatever a candidate starts can be found after a crash.
        os.setpgid(0, 0)
    if sys.platform == "linux":
        # Unlike a thread, the kernel acts while native code holds the interpreter's lock.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        with contextlib.suppress(OSError):  # If memory runs out, it is this process that goes.
            Path("/proc/self/oom_score_adj").write_text("1000")
