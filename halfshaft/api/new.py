from collections.abc import Sequence

from halfshaft.model.description.description import Description
from halfshaft.model.description.spec_sheet.assembly import describe
from halfshaft.model.description.spec_sheet.sheet import read_sheet

Quantity = str | float


def new(
    *,
    power: Quantity | None = None,
    mass: Quantity | None = None,
    torque: Quantity | None = None,
    displacement: Quantity | None = None,
    cylinders: int | None = None,
    fuel: str | None = None,
    turbo: bool | None = None,
    stop_start: bool | None = None,
    battery: Quantity | None = None,
    transmission: str | None = None,
    gears: int | str | Sequence[float] | None = None,
    final_drive: Quantity | None = None,
    rpm_per_mph: Quantity | None = None,
    top_speed: Quantity | None = None,
    drive: str | None = None,
    tire: Quantity | None = None,
    drag_coefficient: Quantity | None = None,
    frontal_area: Quantity | None = None,
    epa_test_weight: Quantity | None = None,
    epa_road_load: str | Sequence[float] | None = None,
    wltp_road_load: str | Sequence[float] | None = None,
    name: str = "car",
) -> Description:
    """Describes a car from its spec sheet, and estimates what that leaves out. `convert` writes it to a file.

    Only `power` and one of `mass` and `epa_test_weight` must be given. A quantity is text with its unit, such as
    "203 hp", or a number in SI; EPA's and WLTP's are in their own units. `mass` includes the driver and the load.
    `fuel` is petrol or diesel, and the usable energy of a `battery` makes the car electric. `transmission` is
    automatic, dual-clutch, manual, cvt or single. `gears` is a count or a list of ratios, and `rpm_per_mph` is that
    of top gear. `top_speed` sets a single ratio. `drive` is front, rear or all. `tire` is a size such as
    "225/45R17", or the rolling radius. The description's `notes` say what was assumed.
    """
    typed = dict(locals())
    return describe(read_sheet({key: value for key, value in typed.items() if key != "name"}), str(name))
