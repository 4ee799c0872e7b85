"""What the textbook says of each gear and carrier, to hold the components' own equations to."""

from collections.abc import Iterator

from sympy import Expr, S, Symbol

from halfshaft.model.language.component import Component

#: By flange, the weights of a sum of speeds that is 0.
Law = dict[str, Expr]


def textbook_laws(component: Component, gears: list[int]) -> Iterator[tuple[int, Law]]:
    """Each with the gear in which it holds. A component that is no gear, or is the user's own, has none."""

    def value(key: str) -> Expr:
        return Symbol(f"{component.name}.{key}")

    match component.type:
        case "gear" | "disconnect":
            yield 1, {"input": S.One, "output": -value("gearRatio")}
        case "splitShaft":
            yield 1, {"input": S.One, "primary": -value("gearRatio")}
        case "differential":
            # The outputs take the shares s and 1 − s of the torque, so power weighs their speeds alike.
            ratio, share = value("gearRatio"), value("diffTorqueSplit")
            yield 1, {"input": 1 / ratio, "output1": -share, "output2": share - 1}
        case "planetary":
            # Willis: seen from the carrier, the sun turns against the ring at the ratio of their teeth.
            yield 1, {"sun": 1 / value("ratio"), "ring": S.One, "carrier": -1 - 1 / value("ratio")}
        case "gearbox" | "dualClutchGearbox" | "automaticGearbox":
            for gear in (gear for gear in gears if 0 < gear <= len(component.values["gears"])):
                yield gear, {"input": S.One, "output": -value(f"gears[{gear}]") * value("finalDrive")}
