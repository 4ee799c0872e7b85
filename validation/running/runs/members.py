"""Many instances of one FMU, which the run loop sets, steps and reads together."""

import time
from concurrent.futures import Future, ThreadPoolExecutor
from ctypes import addressof

import numpy as np

from halfshaft.validation.running.instances.instance import Instance
from halfshaft.validation.running.loading import native
from halfshaft.validation.running.loading.unpacking import Declaration
from halfshaft.validation.running.runs.results import Column

_SUBSTEPS_PER_THREAD = 400  # less work is done before another thread has woken
_NAP = 5e-5  # s. It frees this core for a helper that has lost its own


class Members:
    """One whose status is above `native.WARNING` has failed, and is passed over until that is cleared."""

    def __init__(self, first: Instance, count: int, threads: int) -> None:
        self.instances = [first, *(first.twin() for _ in range(count - 1))]
        self.statuses = np.zeros(count, np.int32)
        self.times = np.zeros(count)
        self._pointers = np.array([each.pointer.value for each in self.instances], np.uintp)
        threads = min(threads, count)
        shares = (native.Share(0, count * (i + 1) // threads) for i in range(threads))
        self._shares = (native.Share * threads)(*shares)
        arrays = (each.ctypes.data for each in (self._pointers, self.statuses, self.times))
        self._batch = native.Batch(
            first.library.for_the_loop, *arrays, addressof(self._shares), count, threads
        )
        self._address, self._c, self._library = addressof(self._batch), native.loop(), first.library
        self._values = np.zeros(count)
        self._values_address = self._values.ctypes.data
        self._helpers = ThreadPoolExecutor(max(1, threads - 1), "halfshaft")
        self._helping: dict[int, Future[None]] = {}
        first.library.on_closing(self._close)

    def get(self, variable: Declaration) -> Column:
        """Of a scalar. A failed member's is NaN, or 0 if it is whole."""
        self._transfer("get_members", variable)
        return self._values.astype(float if variable.type == "Real" else int)

    def set(self, variable: Declaration, values: Column | float) -> None:
        self._values[:] = values
        self._transfer("set_members", variable)

    def step(self, length: float, substeps: float) -> None:
        """From `times`, which the caller keeps."""
        self._library.call(lambda: self._step(length, substeps))

    def _step(self, length: float, substeps: float) -> None:
        for own in range(
            1, min(len(self._shares), int(len(self.instances) * substeps / _SUBSTEPS_PER_THREAD))
        ):
            if own not in self._helping or self._helping[own].done():
                self._helping[own] = self._helpers.submit(self._c.help_with_members, self._address, own)
        try:
            is_done = self._c.step_members(self._address, length)
            while not is_done:
                time.sleep(_NAP)
                is_done = self._c.members_are_done(self._address)
        except BaseException:
            while not self._c.members_are_done(self._address):
                pass
            raise

    def _close(self) -> None:
        """As a method, it keeps the batch's memory alive for as long as a helper may look at it."""
        self._helpers.shutdown()

    def _transfer(self, function: str, variable: Declaration) -> None:
        kind = native.TYPES.index(variable.type)
        transfer = getattr(self._c, function)
        self._library.call(lambda: transfer(self._address, kind, variable.reference, self._values_address))
