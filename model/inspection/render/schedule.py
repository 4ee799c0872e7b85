"""A shift schedule, as blocks of a document."""

from halfshaft.model.inspection.analysis.schedule import Schedule
from halfshaft.model.inspection.render.document import Block, Cell, Heading, Picture, Table, as_text
from halfshaft.model.inspection.render.figures import as_svg

_LISTED = (0, 0.25, 0.5, 0.75, 0.9, 1)  # pedals, in text


def schedule_blocks(schedule: Schedule) -> list[Block]:
    speeds = "Road speeds in km/h, with no slip," if schedule.unit == "km/h" else "The output's speeds in rpm"
    return [
        Heading(f"Shift schedule of {schedule.gearbox}"),
        f"{speeds} at which it shifts up and down, by pedal. The rules for a cruise, a tip-in, the brake and a "
        "hill move these lines.",
        Picture(as_text([_listing(schedule)]), lambda: _drawn(schedule)),
    ]


def _listing(schedule: Schedule) -> Table:
    columns = [schedule.pedals.index(pedal) for pedal in _LISTED]
    rows: list[list[Cell]] = [
        *([f"{each.gear}-{each.gear + 1}", *(round(each.up[i]) for i in columns)] for each in schedule.lines),
        *(
            [f"{each.gear + 1}-{each.gear}", *(round(each.down[i]) for i in columns)]
            for each in schedule.lines
        ),
    ]
    return Table(["Pedal", *(f"{pedal:g}" for pedal in _LISTED)], rows)


def _drawn(schedule: Schedule) -> str:
    from matplotlib import colormaps
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 5.5), layout="constrained")
    ups, downs = figure.subplots(2, sharex=True)
    for line in schedule.lines:
        colour = colormaps["plasma"](0.8 * line.gear / schedule.lines[-1].gear)
        for axes, speeds, name in (
            (ups, line.up, f"{line.gear}-{line.gear + 1}"),
            (downs, line.down, f"{line.gear + 1}-{line.gear}"),
        ):
            axes.plot(speeds, schedule.pedals, color=colour)
            axes.text(speeds[-1], 1.02, name, color=colour, size=8, ha="center", va="bottom", rotation=90)
    for axes, title in ((ups, "Upshifts"), (downs, "Downshifts")):
        axes.set(ylabel=f"{title}: pedal", ylim=(0, 1.25), yticks=(0, 0.25, 0.5, 0.75, 1))
        axes.grid(color="0.9")
    downs.set_xlim(left=0)
    downs.set_xlabel("Road speed, km/h" if schedule.unit == "km/h" else "Output speed, rpm")
    return as_svg(figure, schedule.gearbox)
