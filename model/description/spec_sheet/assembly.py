"""Puts a whole car together from its spec sheet."""

import textwrap

from halfshaft.model.description.description import Description
from halfshaft.model.description.spec_sheet.calibration import CERTIFIED, Calibration
from halfshaft.model.description.spec_sheet.chassis import add_chassis, driven_wheels, rolling_radius
from halfshaft.model.description.spec_sheet.draft import Draft
from halfshaft.model.description.spec_sheet.engine import add_engine
from halfshaft.model.description.spec_sheet.gearing import gearing_of
from halfshaft.model.description.spec_sheet.motor import add_motor
from halfshaft.model.description.spec_sheet.sheet import Sheet
from halfshaft.model.description.spec_sheet.transmission import add_transmission

_WIDTH = 108


def describe(sheet: Sheet, name: str, constants: Calibration = CERTIFIED) -> Description:
    """Cars of one layout differ in their numbers alone, so that they share a build."""
    draft = Draft(name)
    unit = add_motor(draft, sheet, sheet.battery) if sheet.battery else add_engine(draft, sheet, constants)
    drive, radius = driven_wheels(draft, sheet), rolling_radius(draft, sheet)
    add_transmission(draft, sheet, unit, gearing_of(draft, sheet, unit, radius), drive, constants)
    add_chassis(draft, sheet, drive, radius)
    notes = [f"A car of {sheet.power / 1000:.4g} kW and {sheet.mass:.0f} kg, from its spec sheet."]
    notes += [f"Not given, and so assumed: {', '.join(draft.assumed)}."] * bool(draft.assumed)
    notes += [
        'Values marked "estimated" are typical of such a car. Replace those that you know, or fit them.'
    ]
    draft.description.notes = [textwrap.fill(note, _WIDTH) for note in notes]
    return draft.description
