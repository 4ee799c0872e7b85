"""Finds the vehicle and configuration that a path means, and assembles it."""

from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from halfshaft.model.base.errors import InputError, Place, suggest
from halfshaft.model.description.readers.beamng.assembly import Assembly, Configuration, slots_of
from halfshaft.model.description.readers.beamng.library import Library, parts_of, slot_types
from halfshaft.model.description.readers.beamng.report import Report, listed
from halfshaft.model.description.readers.beamng.storage import (
    File,
    Files,
    archive_files,
    disk_file,
    folder_files,
    under,
    with_suffix,
)
from halfshaft.model.description.readers.beamng.syntax import Object, printable, shown

HOW_TO_SUPPLY = (
    "The game's own parts do not come with a mod: copy the vehicle's .zip and common.zip from the game's "
    "content/vehicles folder, and put them beside the mod's .zip or the vehicle's folder. "
    "Or give one .jbeam file alone, whose open ends become ports."
)


@dataclass(frozen=True)
class Source:
    name: str
    #: The .pc or .jbeam file that was chosen, as messages show it.
    file: str
    assembly: Assembly
    #: Whether it is meant as a whole vehicle. Otherwise its open ends become ports.
    is_vehicle: bool


def open_source(path: Path, choice: str | None, report: Report, open_files: ExitStack) -> Source:
    if path.is_dir() or path.suffix.lower() == ".zip":
        return _collection(path, choice, report, open_files)
    root = disk_file(path).parsed()
    if path.suffix.lower() != ".pc":
        return _single_file(path, root, choice, report, open_files)
    if choice is not None:
        cause = "is a configuration itself; --config chooses one in a folder or a .zip"
        raise InputError(Place(str(path)), cause)
    library = Library(_folders_around(path, report, open_files), report)
    return _vehicle(str(path), path.stem, library, Configuration.of(root), report)


def _vehicle(file: str, name: str, library: Library, configuration: Configuration, report: Report) -> Source:
    main = configuration.main_part
    if not main or library.part(main) is None:
        report.missing += [main] if main else []
        main = next(library.main_parts(), None)
    if main is None or (part := library.part(main)) is None:
        cause = f'no .jbeam file of this vehicle holds its main part (slotType "main"). {HOW_TO_SUPPLY}'
        raise InputError(Place(file), cause)
    assembly = Assembly({main: part}, library, configuration, report)
    count = len(assembly.part_names)
    report.read.insert(0, f"{printable(name)}, with {count} part{'s' * (count > 1)} of {printable(main)}")
    return Source(name, file, assembly, is_vehicle=True)


def _single_file(
    path: Path, root: Object, choice: str | None, report: Report, open_files: ExitStack
) -> Source:
    parts = {path.stem: root} if isinstance(root.get("powertrain"), list) else parts_of(root)
    if choice is not None and choice not in parts:
        raise InputError(Place(str(path)), f"holds no part {shown(choice)}; {suggest(choice, parts)}")
    mains = [name for name, part in parts.items() if "main" in slot_types(part) and choice in (None, name)]
    if mains:
        library = Library(_folders_around(path, report, open_files), report, parts)
        return _vehicle(str(path), path.stem, library, Configuration(mains[0]), report)
    roots = {choice: parts[choice]} if choice is not None else _outermost(parts, report)
    tables = folder_files(path.parent) if "include(" in root.origin.document.text else {}
    library = Library([with_suffix(tables, ".csv")], report, parts)
    assembly = Assembly(roots, library, Configuration(), report)
    others = [
        name for name, part in parts.items() if "powertrain" in part and name not in assembly.part_names
    ]
    report.read.append(
        listed(list(roots)) + (f" (--config chooses another part: {listed(others)})" if others else "")
    )
    return Source(choice or path.stem, str(path), assembly, is_vehicle=False)


def _outermost(parts: dict[str, Object], report: Report) -> dict[str, Object]:
    """The parts that fit into no slot of the file; of alternatives for one slot, the first."""
    slots = [(name, slot) for name, part in parts.items() for slot in slots_of(part, report)]
    roots: dict[tuple[str, ...], str] = {}
    for name, part in parts.items():
        if not any(slot.takes(part) for holder, slot in slots if holder != name):
            roots.setdefault(tuple(slot_types(part)) or ("", name), name)
    # Where every part sits in another, the first one leads to the cycle, which is then reported.
    return {name: parts[name] for name in list(roots.values()) or list(parts)[:1]}


def _folders_around(path: Path, report: Report, open_files: ExitStack) -> list[Files]:
    """The folder of the vehicle that a file belongs to, and the stock parts beside that."""
    near = (path.parent, *path.resolve().parents[1:3])
    in_vehicles = (folder for folder in near if folder.resolve().parent.name.lower() == "vehicles")
    folder = next(in_vehicles, path.parent)
    return [folder_files(folder), *_stock_beside(folder, folder.resolve().name, report, open_files)]


def _stock_beside(path: Path, vehicle: str, report: Report, open_files: ExitStack) -> list[Files]:
    """The game keeps shared parts in vehicles/common, and ships each such folder as a .zip of its name."""
    path = path.resolve()
    try:
        beside = {other.name.lower(): other for other in sorted(path.parent.iterdir()) if other != path}
    except OSError:
        return []
    found = []
    for name in (f"{vehicle.lower()}.zip", "common", "common.zip"):
        if (other := beside.get(name)) is None:
            continue
        if other.is_dir():
            found.append(folder_files(other))
            continue
        try:
            files = under(archive_files(other, open_files), PurePosixPath("vehicles", other.stem))
        except InputError as error:
            report.skipped.append(str(error))
            continue
        found.append(files)
        report.read += [f"further parts from {printable(other.name)}"] if files else []
    return found


def _collection(path: Path, choice: str | None, report: Report, open_files: ExitStack) -> Source:
    files = folder_files(path) if path.is_dir() else archive_files(path, open_files)
    if not with_suffix(files, ".jbeam") and not with_suffix(files, ".pc"):
        raise InputError(Place(str(path)), "holds no .jbeam or .pc file; give a BeamNG vehicle or mod")
    vehicles = _vehicle_folders(path, files)
    name, folder, file = _chosen(path, {folder: under(files, folder) for folder in vehicles}, choice)
    is_packed = not path.is_dir()
    shared = [under(files, folder.parent / "common")] if is_packed and folder.parts else []
    vehicle = folder.name or path.resolve().stem
    places = [path / folder] if not is_packed and folder.parts else []
    stock = [each for place in (*places, path) for each in _stock_beside(place, vehicle, report, open_files)]
    library = Library([under(files, folder), *shared, *stock], report)
    configuration = Configuration.of(file.parsed()) if file else Configuration()
    return _vehicle(file.name if file else str(path), name, library, configuration, report)


def _vehicle_folders(path: Path, files: Files) -> list[PurePosixPath]:
    """A mod keeps each vehicle in vehicles/NAME. Anything else is taken for one vehicle's folder."""
    wanted = [inner for inner in files if inner.suffix.lower() in (".jbeam", ".pc")]
    tops = {inner.parts[0].lower() for inner in wanted}
    # The vehicles folder itself: it has that name or a common folder, and no files of its own.
    holds_vehicles = all(len(inner.parts) > 1 for inner in wanted) and (
        path.resolve().name.lower() == "vehicles" or "common" in tops
    )
    folders = []
    for inner in wanted:
        above = [part.lower() for part in inner.parts[:-2]]
        if "vehicles" in above or holds_vehicles:
            folders.append(
                PurePosixPath(*inner.parts[: above.index("vehicles") + 2 if "vehicles" in above else 1])
            )
    return [folder for folder in dict.fromkeys(folders) if folder.name.lower() != "common"] or [
        PurePosixPath()
    ]


def _chosen(
    path: Path, vehicles: dict[PurePosixPath, Files], choice: str | None
) -> tuple[str, PurePosixPath, File | None]:
    """The name, the vehicle's folder and the .pc file, if there is any, of the configuration to read."""
    options: dict[str, tuple[str, PurePosixPath, File | None]] = {}
    for folder, files in vehicles.items():
        prefix = f"{folder.name}/" if len(vehicles) > 1 else ""
        configurations = with_suffix(files, ".pc")
        for inner, file in configurations.items():
            options[f"{prefix}{inner.with_suffix('')}"] = (inner.stem, folder, file)
        if not configurations:
            name = folder.name or path.resolve().stem
            options[name] = (name, folder, None)
    if choice is None and len(options) == 1:
        return next(iter(options.values()))
    wanted = choice if choice is not None else _default_configuration(vehicles)
    ending = "/" + wanted.replace("\\", "/").lower().removesuffix(".pc")
    matches = [name for name in options if f"/{name.lower()}" == ending]
    matches = matches or [name for name in options if f"/{name.lower()}".endswith(ending)]
    if len(matches) == 1:
        return options[matches[0]]
    if choice is None or matches:
        names = matches or list(options)
        cause = f"holds {len(names)} configurations; choose one with --config NAME: {listed(names, 200)}"
    else:
        cause = f"holds no configuration {shown(choice)}; {suggest(choice, map(printable, options))}"
    raise InputError(Place(str(path)), cause)


def _default_configuration(vehicles: dict[PurePosixPath, Files]) -> str:
    """The one that the vehicle's info.json names, or ""."""
    first, *others = vehicles.values()
    info = next((file for inner, file in first.items() if str(inner).lower() == "info.json"), None)
    try:
        return str(info.parsed().get("default_pc", "")) if info and not others else ""
    except InputError:
        return ""
