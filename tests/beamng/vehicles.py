"""Builders for small vehicles of our own."""

import json
import zipfile


def jbeam(content):
    return json.dumps(content, indent=1, ensure_ascii=False)


def slots(*names, **defaults):
    """A slot given by name alone holds the part of that name."""
    rows = [[name, default, ""] for name, default in ({name: name for name in names} | defaults).items()]
    return {"slots": [["type", "default", "description"], *rows]}


def variables(**ranges):
    """Each as (default, min, max)."""
    header = ["name", "type", "unit", "category", "default", "min", "max"]
    return [header, *([f"${name}", "range", "", "", *values] for name, values in ranges.items())]


def powertrain(*rows):
    return {"powertrain": [["type", "name", "inputName", "inputIndex"], *rows]}


def curve(*points):
    return [["rpm", "torque"], *map(list, points)]


ENGINE = {"torque": curve((0, 200), (6000, 200)), "idleRPM": 900, "maxRPM": 6000, "inertia": 0.2}
MOTOR = {"torque": curve((0, 300), (9000, 300)), "inertia": 0.04}
RATIOS = {"gearRatios": [-3, 0, 3.5, 2, 1]}
WHEEL = {"radius": 0.3, "hubRadius": 0.2, "numRays": 12, "nodeWeight": 0.2, "hubNodeWeight": 0.5}


def chain(*devices):
    """Rows for (type, name, options), each hanging on the one before."""
    parents = [["dummy", 0], *([name, 1] for _, name, _ in devices)]
    return [
        [kind, name, *parent, options]
        for (kind, name, options), parent in zip(devices, parents, strict=False)
    ]


def axle(end, parent, port=1, **options):
    """A differential on the wheels of the end "F" or "R"."""
    name = f"diff{end}"
    return [
        ["differential", name, parent, port, {"diffType": "open", "gearRatio": 4, **options}],
        ["shaft", f"axle{end}L", name, 1, {"connectedWheel": f"{end}L"}],
        ["shaft", f"axle{end}R", name, 2, {"connectedWheel": f"{end}R"}],
    ]


def chassis():
    """1000 kg at 1 m behind the front axle and 0.5 m high, on hubs 2.5 m apart that weigh nothing."""
    hubs = {"FL": (0.8, -1), "FR": (-0.8, -1), "RL": (0.8, 1.5), "RR": (-0.8, 1.5)}
    rows = {name: [name, f"hub{name}", f"hub{name}"] for name in hubs}
    return {
        "nodes": [
            ["id", "posX", "posY", "posZ"],
            ["core", 0, 0, 0.5, {"nodeWeight": 1000}],
            {"nodeWeight": 0},
            *([f"hub{name}", x, y, 0.3] for name, (x, y) in hubs.items()),
        ],
        "pressureWheels": [
            ["name", "node1:", "node2:"],
            WHEEL | {"brakeTorque": 1800},
            rows["FL"],
            rows["FR"],
            {"brakeTorque": 900, "parkingTorque": 1200},
            rows["RL"],
            rows["RR"],
        ],
    }


def car(*devices, rows=None, **sections):
    """The parts of a whole car whose devices, by default a manual's, drive the rear axle."""
    devices = devices or (
        ("combustionEngine", "engine", ENGINE),
        ("frictionClutch", "clutch", {}),
        ("manualGearbox", "box", RATIOS),
    )
    rows = axle("R", devices[-1][1]) if rows is None else rows
    return {"car": {"slotType": "main", **powertrain(*chain(*devices), *rows), **chassis(), **sections}}


def written(folder, files):
    """Writes each file from its bytes, its text or its content, and returns the first one's path."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(_bytes(content))
    return folder / next(iter(files))


def zipped(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, _bytes(content))
    return path


def _bytes(content):
    if isinstance(content, bytes):
        return content
    return (content if isinstance(content, str) else jbeam(content)).encode()
