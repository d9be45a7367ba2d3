"""Decompresses in bounded pieces.

zipfile lacks Deflate64, and expands bzip2 and LZMA without a bound: a kilobyte can become a gigabyte.
"""

import bz2
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import IO

CHUNK_BYTES = 2**18
ZIP_DEFLATE64 = 9
_SIP_BYTES = 128
_MAX_LZMA_MEMORY_BYTES = 80 * 2**20  # Room for a 64 MiB dictionary.


def _copy(packed: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(packed.read, CHUNK_BYTES), b"")


def _inflate(packed: IO[bytes]) -> Iterator[bytes]:
    inflater = zlib.decompressobj(-zlib.MAX_WBITS)
    while not inflater.eof and (piece := inflater.unconsumed_tail or packed.read(CHUNK_BYTES)):
        yield inflater.decompress(piece, CHUNK_BYTES)
    yield inflater.flush()


def _inflate64(packed: IO[bytes]) -> Iterator[bytes]:
    import inflate64  # Few zips need it, and it is slow to import.

    inflater = inflate64.Inflater()
    # It takes no limit on its output, and a byte can grow 30,000-fold, so it is fed in sips.
    # It also never lets go of its input, so one cup serves for every sip.
    cup = bytearray(_SIP_BYTES)
    while not inflater.eof and (sip := packed.read(_SIP_BYTES)):
        cup[:] = sip.ljust(_SIP_BYTES, b"\0")
        yield inflater.inflate(cup)


def _drain(decompressor: bz2.BZ2Decompressor | lzma.LZMADecompressor, packed: IO[bytes]) -> Iterator[bytes]:
    for piece in _copy(packed):
        yield decompressor.decompress(piece, CHUNK_BYTES)
        while not (decompressor.eof or decompressor.needs_input):
            yield decompressor.decompress(b"", CHUNK_BYTES)


def _bunzip2(packed: IO[bytes]) -> Iterator[bytes]:
    return _drain(bz2.BZ2Decompressor(), packed)


def _unlzma(packed: IO[bytes]) -> Iterator[bytes]:
    # Four bytes of preamble aside, a member is a .lzma file that lacks the size field.
    properties, unknown_size = packed.read(9)[4:], b"\xff" * 8
    decompressor = lzma.LZMADecompressor(lzma.FORMAT_ALONE, _MAX_LZMA_MEMORY_BYTES)
    decompressor.decompress(properties + unknown_size)
    return _drain(decompressor, packed)


DECOMPRESSORS: dict[int, Callable[[IO[bytes]], Iterator[bytes]]] = {
    zipfile.ZIP_STORED: _copy,
    zipfile.ZIP_DEFLATED: _inflate,
    ZIP_DEFLATE64: _inflate64,
    zipfile.ZIP_BZIP2: _bunzip2,
    zipfile.ZIP_LZMA: _unlzma,
}
