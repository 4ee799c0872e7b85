"""Reads Skidpad's vehicle JSON."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from halfshaft.model.base.errors import InputError, Place, closest, located, notices, suggest
from halfshaft.model.base.files import read_text
from halfshaft.model.description.description import Description
from halfshaft.model.description.readers import skidpad_schema as schema
from halfshaft.model.description.readers.structure import refuse_deep_nesting, syntax_error, validated

_POWER_UNITS: dict[str, tuple[str, type[schema.Section]]] = {
    "direct": ("directDrive", schema.DirectUnit),
    "combustion": ("combustionEngine", schema.CombustionUnit),
    "electric": ("electricMotor", schema.ElectricUnit),
}
_AXLES = (("front", "FL", "FR"), ("rear", "RL", "RR"))
_TRANSMISSION = "drivetrain.transmission"
# A likeness that one wrong letter keeps, and that Skidpad's other keys, such as rollInertia, stay under.
_NEAR_MISS = 0.82


def read_skidpad(path: Path) -> Description:
    file = str(path)
    vehicle = validated(schema.Vehicle, _parse(read_text(path), file), lambda key: Place(file, key=key))
    if vehicle.model_extra and not vehicle.model_fields_set - {"name", *vehicle.model_extra}:
        known = ", ".join(schema.Vehicle.model_fields)
        raise InputError(Place(file), f"is not a Skidpad vehicle; it has none of the keys {known}")
    if not any(axle.driven for axle in vehicle.axles):
        raise InputError(Place(file, key="axles"), 'has no driven axle; at least one needs "driven": true')
    return _Translation(vehicle, path).description


def _parse(text: str, file: str) -> Any:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        members: dict[str, Any] = {}
        for key, value in pairs:
            if key in members and members[key] != value:
                raise InputError(Place(file, key=key), "is given twice with different values; keep one")
            members[key] = value
        return members

    refuse_deep_nesting(text, file)
    try:
        return json.loads(text, object_pairs_hook=without_repeats)
    except json.JSONDecodeError as error:
        raise syntax_error("JSON", error.msg, text, Place(file, error.lineno, error.colno)) from None
    except ValueError:
        raise InputError(Place(file), "holds a number with thousands of digits; write it in a few") from None


class _Translation:
    def __init__(self, vehicle: schema.Vehicle, path: Path) -> None:
        self._vehicle, self._file = vehicle, str(path)
        self._left_out: list[str] = []
        substep = 1 / vehicle.simulation.substepRateHz
        self.description = Description(vehicle.name or path.stem, max_substep=substep, file=self._file)
        self._check_spelling()
        self._add_differentials(self._add_power_unit())
        self._add_wheels()
        self._add_assists()
        self._note_what_is_left_out()

    def _add(
        self, name: str, kind: str, where: str, values: dict[str, Any], **elsewhere: tuple[str, Any]
    ) -> None:
        """`values` lie in the section `where` under their own keys, and `elsewhere` gives (place, value)."""
        sourced = {key: (f"{where}.{key}", value) for key, value in values.items()} | elsewhere
        self.description.add(name, kind, **{key: value for key, (_, value) in sourced.items()})
        self.description.places[name] = Place(self._file, key=where)
        for key, (source, _) in sourced.items():
            self.description.places[f"{name}.{key}"] = Place(self._file, key=source)

    def _add_power_unit(self) -> str:
        """Returns the flange that drives the differentials."""
        drivetrain = self._vehicle.drivetrain
        box, kind = drivetrain.transmission, drivetrain.powerUnit.kind
        where, given = "drivetrain.powerUnit", drivetrain.powerUnit.model_extra
        if self._vehicle.drive and "powerUnit" in drivetrain.model_fields_set:
            self._left_out.append("drive, which drivetrain.powerUnit replaces")
        elif self._vehicle.drive:
            where, given = "drive", self._vehicle.drive.model_dump()
        component, fields = _POWER_UNITS[kind]
        unit = validated(fields, given or {}, lambda key: Place(self._file, key=f"{where}.{key}"))
        self._warn_of_unknown_keys(where, unit, ["kind", *fields.model_fields])
        values = _values(unit) | {"crawlTorque": 0}  # its pedal is linear

        if kind == "direct":
            values |= {"mode": box.mode, "reversible": box.reverse > 0}
            self._add(
                "engine",
                component,
                where,
                values,
                inertia=(f"{_TRANSMISSION}.outputInertia", box.outputInertia),
            )
            return "engine.shaft"
        if kind == "combustion":
            line = ("engineBrakingIdle", "engineBrakingRedline")
            values = _without(values, line if values["engineBrakingCurve"] else ["engineBrakingCurve"])
        self._add("engine", component, where, values)
        if kind == "electric":
            self._add("clutch", "clutch", _TRANSMISSION, {"rigid": True})
        else:
            capacity = (f"{_TRANSMISSION}.clutchMaxTorque", box.clutchMaxTorque)
            self._add(
                "clutch", "clutch", _TRANSMISSION, {"clutchBiteRpm": box.clutchBiteRpm}, maxTorque=capacity
            )
        unused = ["clutchMaxTorque", "clutchBiteRpm"]
        if box.mode == "manual" or len(box.gears) == 1:
            unused += ["shiftHold", "shiftUpAt", "shiftDownAt", "shiftLightFactor"]
        values = _without(_values(box), unused) | {"inputShaft": "carried"}
        self._add("gearbox", "gearbox", _TRANSMISSION, values)
        self.description.connect("engine.shaft", "clutch.a")
        self.description.connect("clutch.b", "gearbox.input")
        return "gearbox.output"

    def _add_differentials(self, drive: str) -> None:
        all_driven = all(axle.driven for axle in self._vehicle.axles)
        center = self._vehicle.drivetrain.center
        if all_driven:
            split = ("drivetrain.center.frontTorqueFraction", center.frontTorqueFraction)
            self._add_differential("center", center, diffTorqueSplit=split)
            self.description.connect(drive, "center.input")
        elif center.kind != "open":
            self._left_out.append("the centre differential, since one axle is not driven")
        for number, (axle, (name, left, right)) in enumerate(
            zip(self._vehicle.axles, _AXLES, strict=True), 1
        ):
            differential = getattr(self._vehicle.drivetrain, name)
            if not axle.driven:
                if differential.kind != "open":
                    self._left_out.append(f"the differential of the {name} axle, which is not driven")
                continue
            self._add_differential(name, differential)
            if all_driven and differential.kind == "lsd":
                self.description.parts[name].signals["carrierTorque"] = f"center.share{number}"
            self.description.connect(f"center.output{number}" if all_driven else drive, f"{name}.input")
            self.description.connect(f"{name}.output1", f"{left}.hub")
            self.description.connect(f"{name}.output2", f"{right}.hub")

    def _add_differential(
        self, name: str, unit: schema.AxleDifferential, **elsewhere: tuple[str, Any]
    ) -> None:
        values: dict[str, Any] = {"diffType": "spool" if unit.kind == "locked" else unit.kind}
        if unit.kind == "lsd":
            values |= {"lsdPreload": unit.preload, "biasDrive": unit.biasDrive, "biasCoast": unit.biasCoast}
        self._add(name, "differential", f"drivetrain.{name}", values, **elsewhere)

    def _add_wheels(self) -> None:
        vehicle = self._vehicle
        axles = [
            (wheel, position, axle, f"axles[{position + 1}]")
            for position, axle in enumerate(vehicle.axles)
            for wheel in _AXLES[position][1:]
        ]
        for wheel, position, axle, where in axles:
            brakes = {
                "brakeTorque": axle.maxBrakeTorque / 2,
                "handbrakeTorque": position * vehicle.brakes.handbrakeTorque / 2,
            }
            self._add(wheel, "wheel", where, brakes, inertia=(f"{where}.wheelInertia", axle.wheelInertia))
        aero = {key: (f"aero.{key}", value) for key, value in _values(vehicle.aero).items()}
        steering = {key: (f"steering.{key}", value) for key, value in _values(vehicle.steering).items()}
        self._add("body", "body", "chassis", _values(vehicle.chassis), **aero, **steering)
        for wheel, position, axle, where in axles:
            values = _without(_values(axle.tire), ["model", "unloadedRadius", "longitudinalFrictionRatio"])
            values["peakFriction"] *= axle.tire.longitudinalFrictionRatio
            if axle.tire.longitudinalFrictionRatio not in (0, 1):
                values["lateralFrictionRatio"] = 1 / axle.tire.longitudinalFrictionRatio
            if axle.steered is not None:
                values["steered"] = axle.steered
            if axle.tire.model == "magicFormula" and axle.tire.unloadedRadius is not None:
                values["radius"] = axle.tire.unloadedRadius
            self._add(f"tire{wheel}", "tire", f"{where}.tire", {"position": position, **values})
            self.description.connect(f"{wheel}.rim", f"tire{wheel}.hub")
        self.description.connect("body.road", *(f"tire{wheel}.road" for wheel, *_ in axles))

    def _add_assists(self) -> None:
        for name, kind in (("abs", "antiLockBrakes"), ("tractionControl", "tractionControl")):
            assist, where = getattr(self._vehicle.assists, name), f"assists.{name}"
            self._warn_of_near_misses(f"{where}.", assist)
            if assist.enabled:
                self._add(name, kind, where, _without(_values(assist), ["enabled"]))

    def _check_spelling(self) -> None:
        """Skidpad keeps adding fields, so an unknown one is no error."""
        drivetrain = self._vehicle.drivetrain
        self._warn_of_unknown_keys("drivetrain", drivetrain)
        for name in ("transmission", "front", "rear", "center"):
            self._warn_of_unknown_keys(f"drivetrain.{name}", getattr(drivetrain, name))
        vehicle = self._vehicle
        self._warn_of_near_misses("", vehicle)
        for name in ("chassis", "steering", "aero", "brakes", "simulation", "assists"):
            self._warn_of_near_misses(f"{name}.", getattr(vehicle, name))
        for number, axle in enumerate(vehicle.axles, 1):
            self._warn_of_near_misses(f"axles[{number}].", axle)
            self._warn_of_near_misses(f"axles[{number}].tire.", axle.tire)

    def _warn_of_near_misses(self, where: str, section: schema.Section) -> None:
        """Outside the drivetrain most keys are not ours to know, so only a likely slip is remarked on."""
        absent = [key for key in type(section).model_fields if key not in section.model_fields_set]
        for key in section.model_extra or {}:
            if meant := closest(key, absent, _NEAR_MISS):
                self._warn(f"{where}{key}", f"is not known, and is ignored; did you mean {meant}?")

    def _warn_of_unknown_keys(self, where: str, section: schema.Section, known: Iterable[str] = ()) -> None:
        for key in section.model_extra or {}:
            self._warn(
                f"{where}.{key}",
                f"is not known, and is ignored; {suggest(key, known or type(section).model_fields)}",
            )

    def _warn(self, key: str, text: str) -> None:
        notices.warning(located(Place(self._file, key=key), text))

    def _note_what_is_left_out(self) -> None:
        vehicle = self._vehicle
        left_out = [
            f"assists.{name}"
            for name, a in (vehicle.assists.model_extra or {}).items()
            if isinstance(a, dict) and a.get("enabled")
        ]
        if any(axle.tire.model == "magicFormula" for axle in vehicle.axles):
            left_out.append("the Magic Formula (the default tire of that radius stands in)")
        if vehicle.simulation.model == "singleTrack":
            left_out.append("the single-track model (all four wheels are built)")
        if any("suspension" in (axle.model_extra or {}) or axle.tire.model_extra for axle in vehicle.axles):
            left_out.append("suspension and the tires' finer laws")
        if left_out := left_out + self._left_out:
            self.description.notes.append(f"Not modelled: {'; '.join(left_out)}.")
            self._warn("", f"not modelled: {'; '.join(left_out)}")


def _values(section: schema.Section) -> dict[str, Any]:
    return {key: value for key in type(section).model_fields if (value := getattr(section, key)) is not None}


def _without(values: dict[str, Any], keys: Iterable[str]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if key not in keys}
