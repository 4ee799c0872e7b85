"""Compiled libraries as bytes: changing a constant in one, joining two for macOS, and finding one cut short."""

import hashlib
import struct
from collections.abc import Iterator, Sequence

_ELF, _PE, _MACH_O, _UNIVERSAL = b"\x7fELF", b"MZ", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe"
_UNIVERSAL_ALIGNMENT_BITS = 14  # the page size of Apple's processors
_SEGMENT, _CODE_SIGNATURE = 0x19, 0x1D  # load commands of Mach-O
_CODE_DIRECTORY = 0xFADE0C02
_PAGE_HASHES = {1: hashlib.sha1, 2: hashlib.sha256}


def stamped(library: bytes, blank: bytes, filled: bytes) -> bytes | None:
    """The library with `filled` in the place of `blank`; None if a compiler has not left that in one piece."""
    if library.count(blank) != 1 or library.startswith(_UNIVERSAL):
        return None
    changed = bytearray(library.replace(blank, filled))
    if library.startswith(_MACH_O):
        _sign_again(changed)
    return bytes(changed)


def _sign_again(library: bytearray) -> None:
    """Apple's processors run only code whose pages match the hashes that the linker listed."""
    for command, at in _load_commands(bytes(library)):
        if command != _CODE_SIGNATURE:
            continue
        (signature,) = struct.unpack_from("<I", library, at + 8)
        for blob in range(struct.unpack_from(">I", library, signature + 8)[0]):
            directory = signature + struct.unpack_from(">I", library, signature + 16 + 8 * blob)[0]
            if struct.unpack_from(">I", library, directory)[0] != _CODE_DIRECTORY:
                continue
            hashes, pages, end, size, kind, bits = struct.unpack_from(">I8xIIBBxB", library, directory + 16)
            for page in range(pages):
                content = library[page << bits : min((page + 1) << bits, end)]
                place = directory + hashes + page * size
                library[place : place + size] = _PAGE_HASHES[kind](content).digest()[:size]


def universal(slices: Sequence[bytes]) -> bytes:
    """One macOS library from one for each processor, as Apple's lipo joins them."""
    page = 1 << _UNIVERSAL_ALIGNMENT_BITS
    header = _UNIVERSAL + struct.pack(">I", len(slices))
    body = b""
    for library in slices:
        body += bytes(-len(body) % page)
        processor = struct.unpack_from("<II", library, 4)
        header += struct.pack(">5I", *processor, page + len(body), len(library), _UNIVERSAL_ALIGNMENT_BITS)
        body += library
    return header.ljust(page, b"\0") + body


def damage(library: bytes) -> str | None:
    """Why it must not be loaded, reading on from "its library". Loading one that is cut short kills the process."""
    if not library.startswith((_ELF, _PE, _MACH_O, _UNIVERSAL)):
        return "is no compiled library" if library else "is empty"
    try:
        needed = max(_ends(library), default=0)
    except struct.error:
        return f"is cut short: it ends within its header, after {len(library)} bytes"
    return f"is cut short: it has {len(library)} of {needed} bytes" if needed > len(library) else None


def _ends(library: bytes) -> Iterator[int]:
    """Where each piece that the header lists ends in the file."""
    if library.startswith(_ELF):
        segments, sections, size, count, section_size, section_count = struct.unpack_from(
            "<QQ6xHHHH", library, 32
        )
        yield sections + section_size * section_count
        yield from (sum(struct.unpack_from("<8xQ16xQ", library, segments + size * i)) for i in range(count))
    elif library.startswith(_PE):
        (header,) = struct.unpack_from("<I", library, 60)
        count, options = struct.unpack_from("<H12xH", library, header + 6)
        sections = header + 24 + options
        yield from (sum(struct.unpack_from("<16xII", library, sections + 40 * i)) for i in range(count))
    elif library.startswith(_UNIVERSAL):
        (count,) = struct.unpack_from(">I", library, 4)
        yield from (sum(struct.unpack_from(">8xII", library, 8 + 20 * i)) for i in range(count))
    else:
        segments = (at for command, at in _load_commands(library) if command == _SEGMENT)
        yield from (sum(struct.unpack_from("<QQ", library, at + 40)) for at in segments)


def _load_commands(library: bytes) -> Iterator[tuple[int, int]]:
    at = 32
    for _ in range(min(struct.unpack_from("<I", library, 16)[0], len(library))):
        command, size = struct.unpack_from("<II", library, at)
        yield command, at
        at += size
