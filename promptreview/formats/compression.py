"""gzip, deflate, brotli and zstd, each stopped at the size limit."""

import gzip
import io
import sys
import zlib
from collections.abc import Iterator

import brotli

from promptreview import limits
from promptreview.errors import FormatError, LimitError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

__all__ = ["has_magic", "pack", "unpack", "zstd", "zstd_frames"]

_GZIP = b"\x1f\x8b"
_ZSTD = b"\x28\xb5\x2f\xfd"
_BROKEN = (OSError, EOFError, zlib.error, brotli.error, zstd.ZstdError)
# The quickest level, with a window of 8 MB: a conversation repeats its images in each request.
_PACKING: dict[int, int] = {
    zstd.CompressionParameter.compression_level: 1,
    zstd.CompressionParameter.window_log: 23,
}


def pack(data: bytes) -> bytes:
    return zstd.compress(data, options=_PACKING)


def has_magic(data: bytes) -> bool:
    return data.startswith((_GZIP, _ZSTD))


def unpack(data: bytes, limit: int = limits.UNPACKED_BYTES) -> bytes:
    """Deflate and brotli have no magic number, so they are simply tried."""
    if data.startswith(_GZIP):
        readers = [_gzip]
    elif data.startswith(_ZSTD):
        readers = [_zstd]
    else:
        readers = [_zlib, _brotli, _raw_deflate]
    for reader in readers:
        try:
            unpacked = reader(data, limit + 1)
        except _BROKEN as error:
            problem = error
            continue
        if len(unpacked) > limit:
            raise LimitError(f"unpacks to more than {limit // limits.MEGABYTE} MB")
        return unpacked
    raise FormatError(f"broken compressed data: {problem}")


def zstd_frames(data: bytes) -> Iterator[bytes]:
    rest = memoryview(data)
    while rest:
        try:
            size = zstd.get_frame_size(rest)
        except zstd.ZstdError:
            size = 0
        if not size or rest[: len(_ZSTD)] != _ZSTD:
            raise FormatError(f"no zstd frame at byte {len(data) - len(rest):,}")
        yield bytes(rest[:size])
        rest = rest[size:]


def _gzip(data: bytes, most: int) -> bytes:
    return _read(gzip.GzipFile(fileobj=io.BytesIO(data)), most)


def _zstd(data: bytes, most: int) -> bytes:
    return _read(zstd.ZstdFile(io.BytesIO(data)), most)


def _read(file: io.BufferedIOBase, most: int) -> bytes:
    # In pieces, because read(most) would allocate that much for every small body.
    unpacked = io.BytesIO()
    while unpacked.tell() < most and (piece := file.read(256 * 1024)):
        unpacked.write(piece)
    return unpacked.getvalue()


def _zlib(data: bytes, most: int, window: int = zlib.MAX_WBITS) -> bytes:
    stream = zlib.decompressobj(window)
    unpacked = stream.decompress(data, most)
    if len(unpacked) < most and (not stream.eof or stream.unused_data):
        raise EOFError("the stream does not end where the data does")
    return unpacked


def _raw_deflate(data: bytes, most: int) -> bytes:
    return _zlib(data, most, -zlib.MAX_WBITS)


def _brotli(data: bytes, most: int) -> bytes:
    stream = brotli.Decompressor()
    unpacked: bytes = stream.process(data, output_buffer_limit=most)
    if len(unpacked) < most and not stream.is_finished():
        raise EOFError("the stream ends early")
    return unpacked
