"""What the name of a file that is to be written asks for: its format, and how it is packed."""

import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

_PACKED = (".gz", ".zst")
_OF_THE_SCREEN = "`ptyscope show -o` draws one screen, as .png or .svg"
_OF_A_VIDEO = "export a .cast, and give that to a renderer such as agg"
# Names that promise what no export is, each with what to use.
OTHER_KINDS = {
    **dict.fromkeys((".gif", ".mp4", ".webm", ".mov", ".webp", ".apng"), _OF_A_VIDEO),
    **dict.fromkeys((".svg", ".png", ".jpg", ".jpeg", ".pdf"), _OF_THE_SCREEN),
    **dict.fromkeys((".html", ".htm"), "`ptyscope report` writes a page"),
    **dict.fromkeys((".zip", ".tar", ".tgz", ".xz", ".bz2", ".7z"), "pack it as .gz or .zst"),
    **dict.fromkeys((".db", ".sqlite"), "`ptyscope store backup` copies a store"),
}


def suffix_of(path: Path | None) -> str:
    """That of its content: ".cast" for a.cast.gz. Digits, as in run-1.2, are none."""
    if path is None:
        return ""
    inner = path.with_suffix("") if is_packed(path) else path
    return inner.suffix.lower() if any(map(str.isalpha, inner.suffix)) else ""


def is_packed(path: Path) -> bool:
    return path.suffix.lower() in _PACKED


def packed_as_named(path: Path, chunks: Iterable[bytes]) -> Iterator[bytes]:
    if not is_packed(path):
        yield from chunks
        return
    import zstandard

    is_gzip = path.suffix.lower() == ".gz"
    packer = zlib.compressobj(wbits=31) if is_gzip else zstandard.ZstdCompressor().compressobj()
    yield from map(packer.compress, chunks)
    yield packer.flush()
