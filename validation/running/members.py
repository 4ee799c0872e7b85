"""Many instances of one FMU, which the run loop sets, steps and reads together."""

from concurrent.futures import ThreadPoolExecutor, wait
from ctypes import addressof
from itertools import pairwise

import numpy as np

from halfshaft.validation.running import native
from halfshaft.validation.running.instance import Instance
from halfshaft.validation.running.results import Column
from halfshaft.validation.running.unpacking import Declaration

_SUBSTEPS_PER_THREAD = 400  # less work is done before another thread has woken


class Members:
    """One whose status is above `native.WARNING` has failed, and is passed over until that is cleared."""

    def __init__(self, first: Instance, count: int, threads: int) -> None:
        self.instances = [first, *(first.twin() for _ in range(count - 1))]
        self.statuses = np.zeros(count, np.int32)
        self.times = np.zeros(count)
        self._pointers = np.array([each.pointer.value for each in self.instances], np.uintp)
        arrays = (self._pointers, self.statuses, self.times)
        self._batch = native.Batch(first.library.for_the_loop, *(each.ctypes.data for each in arrays), count)
        self._address, self._c, self._library = addressof(self._batch), native.loop(), first.library
        self._values = np.zeros(count)
        self._values_address = self._values.ctypes.data
        self._threads = min(threads, count)
        self._helpers = ThreadPoolExecutor(max(1, self._threads - 1), "halfshaft")
        first.library.on_closing(self._helpers.shutdown)

    def get(self, variable: Declaration) -> Column:
        """Of a scalar. A failed member's is NaN, or 0 if it is whole."""
        self._transfer("get_members", variable)
        return self._values.astype(float if variable.type == "Real" else int)

    def set(self, variable: Declaration, values: Column | float) -> None:
        self._values[:] = values
        self._transfer("set_members", variable)

    def step(self, length: float, substeps: float) -> None:
        """From `times`, which the caller keeps. Each thread has its own members, which so stay in its cache."""
        self._library.check_open()
        count = len(self.instances)
        threads = max(1, min(self._threads, int(count * substeps / _SUBSTEPS_PER_THREAD)))
        own, *shares = pairwise(count * index // threads for index in range(threads + 1))
        step = self._c.step_members
        helping = [self._helpers.submit(step, self._address, *share, length) for share in shares]
        try:
            step(self._address, *own, length)
            for each in helping:
                each.result()
        except BaseException:
            wait(helping)
            raise

    def _transfer(self, function: str, variable: Declaration) -> None:
        self._library.check_open()
        kind = native.TYPES.index(variable.type)
        getattr(self._c, function)(self._address, kind, variable.reference, self._values_address)
