"""What the processes of one worker know of each other, through memory shared before the fork."""

import ctypes
from multiprocessing.sharedctypes import RawArray, RawValue


class Slots:
    def __init__(self, processes: int, cores: int) -> None:
        self._cores = cores
        self._busy = RawArray(ctypes.c_bool, processes)
        self._stopping = RawValue(ctypes.c_bool)

    def mark(self, process: int, *, busy: bool) -> None:
        self._busy[process] = busy

    @property
    def busy(self) -> int:
        return sum(self._busy)

    @property
    def threads(self) -> int:
        """A running job's share of the cores: all of them when it is alone."""
        return max(1, self._cores // max(1, self.busy))

    @property
    def stopping(self) -> bool:
        return bool(self._stopping.value)

    def stop(self) -> None:
        self._stopping.value = True
