"""The one place that says how loops are compiled, and where their machine code is kept."""

import hashlib
import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

F = TypeVar("F", bound=Callable[..., Any])

# Reordering sums is what lets them vectorise. Infinities and NaN keep their meaning, and a division stays
# a division, which decides whether a row on a window's edge is inside it.
FAST_MATH = {"reassoc", "contract", "nsz"}


def _cache_folder() -> Path:
    """A writable folder named by these sources, since Numba misses changes to a callee in another file."""
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    base = Path(numba.config.CACHE_DIR or platformdirs.user_cache_dir("parzen"))
    folder = base / hashlib.sha256(sources + numba.__version__.encode()).hexdigest()[:16]
    nearest = next(path for path in (folder, *folder.parents) if os.path.exists(path))  # noqa: PTH110
    return folder if os.access(nearest, os.W_OK) else Path(tempfile.mkdtemp(prefix="parzen-"))


CACHE_FOLDER = _cache_folder()


class _Cache(FunctionCache):  # type: ignore[misc]
    def load_overload(self, signature: object, context: object) -> object:
        """Numba would first import all that it takes to compile: a third of a short command's time."""
        rtsys.initialize(context)
        return self._load_overload(signature, context)


def _compiler(*, cache: bool = False, **options: object) -> Callable[[F], F]:
    def decorate(function: F) -> F:
        loop = numba.njit(function, nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)
        if cache:
            # A cache reads this setting as it is made; other users of Numba in the process keep their own.
            theirs, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(CACHE_FOLDER)
            try:
                loop._cache = _Cache(function)
            finally:
                numba.config.CACHE_DIR = theirs
        return cast(F, loop)

    return decorate


def compiled(function: F) -> F:
    """A loop that Python calls. Its arithmetic may be reordered."""
    return _compiler(cache=True, fastmath=FAST_MATH)(function)


def compiled_as_written(function: F) -> F:
    """A loop whose roundings matter: ties, window edges, compensated sums."""
    return _compiler(cache=True, fastmath=False)(function)  # Unless told, Numba copies a caller's flags.


def compiled_in_place(function: F) -> F:
    """Like `compiled`, for a loop that allocates nothing.

    It and its steps count no references, which costs each view an atomic step on a shared counter.
    """
    return _compiler(cache=True, fastmath=FAST_MATH, _nrt=False)(function)


def inlined(function: F) -> F:
    """A small step of compiled loops, which LLVM copies into each."""
    return _compiler(fastmath=FAST_MATH, forceinline=True, no_cpython_wrapper=True)(function)


def inlined_as_written(function: F) -> F:
    """A small step whose roundings matter, even inside a loop whose arithmetic may be reordered."""
    return _compiler(fastmath=False, forceinline=True, no_cpython_wrapper=True)(function)
