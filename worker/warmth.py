"""Compile the core's loops once for the machine, and load them before work is taken."""

import fcntl
import logging

from kde_core.sums.compiler import CACHE_FOLDER
from kde_core.warmup import warm_up

FILLED = CACHE_FOLDER / "filled"

log = logging.getLogger(__name__)


def is_compiled() -> bool:
    return FILLED.exists()


def warm() -> None:
    """Load every loop. If they are not compiled yet, one process does that while the others wait for it."""
    if not is_compiled():
        CACHE_FOLDER.mkdir(parents=True, exist_ok=True)
        with (CACHE_FOLDER / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not is_compiled():
                warm_up(lambda share: log.info("Compiling the numerical core: %.0f%%.", 100 * share))
                FILLED.touch()
                return
    warm_up()
