"""CelLab's compiled rules: a compressed table, then the prologue's requests, then the world type."""

from typing import Any, BinaryIO, NamedTuple

import numpy as np

from calab.errors import CalabError
from calab.formats.cellab import COPY_PAGE, END, ROTATED, UNROTATED, Reader, compress

_PLANES = {
    0x40: ("texthb", "texthn"),
    0x41: ("textvb", "textvn"),
    0x42: ("randb", "randn"),
    0x47: ("rseedb", "rseedn", "rseedp"),
}
_NAMES = {0x43: "patreq", 0x44: "palreq", 0x48: "ocodereq"}


class CompiledRule(NamedTuple):
    table: bytes
    requests: dict[str, Any]
    """Under WebCA's prologue names."""


def read(data: bytes) -> CompiledRule:
    reader = Reader(data)
    image = np.frombuffer(reader.expand(65536), np.uint8).reshape(256, 256)
    requests: dict[str, Any] = {}
    while (opcode := reader.number()) != END:
        if opcode in _PLANES:
            requests |= {name: reader.number() for name in _PLANES[opcode]}
        elif opcode in _NAMES:
            length = reader.number()
            requests[_NAMES[opcode]] = reader.take(length).rstrip(b"\0").decode("latin-1")
        else:
            raise reader.damaged(f"request {opcode:#x} is unknown. Experiments with embedded files cannot be read.")
    requests |= {name: reader.number() for name in ("worldtype", "randdens", "auxplane")}
    if requests["worldtype"] < 10:  # a page's number is then a state, and is rotated like any other
        image = image[ROTATED]
    return CompiledRule(UNROTATED[image].tobytes(), requests)


def write(rule: CompiledRule, file: BinaryIO) -> None:
    requests = rule.requests
    image = ROTATED[np.frombuffer(rule.table, np.uint8).reshape(256, 256)]
    if requests["worldtype"] < 10:
        image = image[UNROTATED]
    pages = [page.tobytes() for page in image]
    for number, page in enumerate(pages):
        first = pages.index(page)
        file.write(bytes([COPY_PAGE, first]) if first < number else compress(page))
    for opcode, names in _PLANES.items():
        plane_count = requests.get(names[1])
        if plane_count:
            file.write(bytes([opcode, *(requests[name] for name in names)]))
    for opcode, name in _NAMES.items():
        if text := requests.get(name):
            if not text.isascii() or len(text) > 254:
                raise CalabError(f"a .jc file cannot hold the name '{text}'")
            file.write(bytes([opcode, len(text) + 1]) + text.encode() + b"\0")
    file.write(bytes([END, requests["worldtype"], 0, 0]))
