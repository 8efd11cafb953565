"""Compile the core's loops once for the machine, and load them before work is taken."""

import fcntl
import hashlib
import logging
import subprocess
import sys
from contextlib import nullcontext

from llvmlite.binding import get_host_cpu_name

from kde_core.sums.compiler import CACHE_FOLDER
from kde_core.warmup import warm_up
from kde_core.work import CORES

# Within the folder, Numba keeps apart the code of each installation, Python and kind of processor.
VARIANT = f"{__file__} {sys.implementation.cache_tag} {get_host_cpu_name()}"
FILLED = CACHE_FOLDER / f"filled-{hashlib.sha256(VARIANT.encode()).hexdigest()[:16]}"
OTHER_HALF = "from kde_core.warmup import warm_up; warm_up(backwards=True)"

log = logging.getLogger(__name__)


def is_compiled() -> bool:
    return FILLED.exists()


def warm() -> None:
    """Load every loop. If they are not compiled yet, one process does that while the others wait for it."""
    if not is_compiled():
        CACHE_FOLDER.mkdir(parents=True, exist_ok=True)
        with FILLED.with_suffix(".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not is_compiled():
                _compile()
                FILLED.touch()
                return
    warm_up()


def _compile() -> None:
    with subprocess.Popen([sys.executable, "-P", "-c", OTHER_HALF]) if CORES > 1 else nullcontext():
        warm_up(lambda share: log.info("Compiling the numerical core: %.0f%%.", 100 * share))
