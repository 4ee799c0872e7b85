"""Packs a driver, the drivetrain and the chassis as an SSP 1.0 system that accelerates at full throttle."""

import zipfile
from pathlib import Path

from lxml import etree
from lxml.builder import ElementMaker
from two_fmus import STEP, WIRES, build_both

import halfshaft

NAMESPACES = {
    "ssd": "http://ssp-standard.org/SSP1/SystemStructureDescription",
    "ssc": "http://ssp-standard.org/SSP1/SystemStructureCommon",
    "ssv": "http://ssp-standard.org/SSP1/SystemStructureParameterValues",
    "oms": "https://raw.githubusercontent.com/OpenModelica/OMSimulator/master/schema/oms.xsd",
}
ssd, ssc, ssv, oms = (ElementMaker(namespace=name, nsmap=NAMESPACES) for name in NAMESPACES.values())

# Source, its variable, destination, its variable. SSP binds values to parameters only, so the pedal has a source.
CONNECTIONS = [(source, name, destination, name) for source, name, destination in WIRES]
CONNECTIONS += [("driver", "pedal.value", "drivetrain", "Throttle")]


def build_driver(folder: Path) -> Path:
    """It holds the pedal at `pedal.offset`. Your own driver model takes the place of this."""
    driver = halfshaft.Description("driver")
    driver.add("pedal", "ramp", height=0, offset=1)  # FMPy's runner reads no bindings
    driver.add("idle", "inertia", inertia=1)  # every description needs a shaft
    return halfshaft.build(driver, folder / "driver.fmu")


def component(name: str) -> etree._Element:
    kinds = {variable: "output" for source, variable, _, _ in CONNECTIONS if source == name}
    kinds |= {variable: "input" for _, _, destination, variable in CONNECTIONS if destination == name}
    kinds |= {"Speed": "output"} if name == "chassis" else {}
    connectors = (ssd.Connector(ssc.Real(), name=variable, kind=kind) for variable, kind in kinds.items())
    element = ssd.Component(
        ssd.Connectors(*connectors),
        name=name,
        type="application/x-fmu-sharedlibrary",
        source=f"resources/{name}.fmu",
    )
    if name == "driver":
        throttle = ssv.Parameters(ssv.Parameter(ssv.Real(value="1"), name="pedal.offset"))
        values = ssv.ParameterSet(throttle, version="1.0", name="initialValues")
        element.append(ssd.ParameterBindings(ssd.ParameterBinding(ssd.ParameterValues(values))))
    return element


def system_structure() -> etree._Element:
    connections = (
        ssd.Connection(startElement=source, startConnector=start, endElement=destination, endConnector=end)
        for source, start, destination, end in CONNECTIONS
    )
    # SSP has no word for the step size. OMSimulator reads this; other tools are told when they load the file.
    master = oms.SimulationInformation(oms.FixedStepMaster(description="oms-ma", stepSize=str(STEP)))
    system = ssd.System(
        ssd.Elements(*map(component, ("driver", "drivetrain", "chassis"))),
        ssd.Connections(*connections),
        ssd.Annotations(ssc.Annotation(oms.Annotations(master), type="org.openmodelica")),
        name="car",
    )
    experiment = ssd.DefaultExperiment(startTime="0", stopTime="15")
    return ssd.SystemStructureDescription(system, experiment, version="1.0", name="launch")


def pack(fmus: dict[str, Path], path: Path) -> Path:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        text = etree.tostring(system_structure(), encoding="UTF-8", xml_declaration=True, pretty_print=True)
        archive.writestr("SystemStructure.ssd", text)
        for name, fmu in (fmus | {"driver": build_driver(path.parent)}).items():
            archive.write(fmu, f"resources/{name}.fmu")
    return path


if __name__ == "__main__":
    print(f"wrote {pack(build_both(Path('cosimulation')), Path('cosimulation/car.ssp'))}")
