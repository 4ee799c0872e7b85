from functools import cached_property

import fmpy

from tests.fmu.importer import Library


class Unpacked:
    """An FMU, the folder that it is unpacked in, and its library once that is asked for."""

    def __init__(self, path, folder):
        self.path = path
        self.folder = folder
        fmpy.extract(path, folder)

    @cached_property
    def library(self):
        return Library(self.folder)
