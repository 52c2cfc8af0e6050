"""Resume tokens: all that a stream remembers, as a few kilobytes that any server can check and carry on from."""

import struct
import zlib
from dataclasses import dataclass

import numpy as np

from textseam.arrays import Floats
from textseam.errors import InvalidInputError
from textseam.segmentation.speakers import REMEMBERED_SPEAKERS, SpeakerMemory
from textseam.segmentation.types import Granularity, SegmentMethod, StreamOptions

TOKEN_FORMAT = 1
LAST_INDEX = 2**31 - 1
# Format, model version, method, granularity, minimum length, then the numbers of `Progress`.
_HEADER = struct.Struct("<B12sBBII?IdQB")
_SPEAKER = struct.Struct("<Qd")
_CHECKSUM = struct.Struct("<I")
_LARGEST_STATE = 1e6


@dataclass(frozen=True)
class Progress:
    """A stream just after a decision."""

    next_index: int
    begun: bool
    """Whether a sentence that is not blank has been decided."""
    segment_chars: int
    raised: float
    speakers: SpeakerMemory
    memory: tuple[Floats, ...]
    """The method's own arrays."""


def write_token(model_version: str, options: StreamOptions, progress: Progress) -> bytes:
    header = _HEADER.pack(
        TOKEN_FORMAT,
        model_version.encode(),
        options.method.value,
        options.granularity.value,
        options.min_segment_chars,
        progress.next_index,
        progress.begun,
        progress.segment_chars,
        progress.raised,
        progress.speakers.opener,
        len(progress.speakers.recent),
    )
    speakers = [_SPEAKER.pack(*speaker) for speaker in progress.speakers.recent]
    body = b"".join([header, *speakers, *(array.tobytes() for array in progress.memory)])
    return body + _CHECKSUM.pack(zlib.crc32(body))


def read_options(token: bytes, model_version: str) -> StreamOptions:
    """The checksum catches damage. Anyone can forge it, so every value is checked as well."""
    body = token[: -_CHECKSUM.size]
    if len(body) < _HEADER.size or token[len(body) :] != _CHECKSUM.pack(zlib.crc32(body)):
        raise _damaged()
    token_format, version, method, granularity, min_segment_chars = _HEADER.unpack_from(body)[:5]
    if token_format != TOKEN_FORMAT or version != model_version.encode():
        raise InvalidInputError(
            "resume_token", f"is from another model version than this server's ({model_version}); start a new stream"
        )
    try:
        return StreamOptions(SegmentMethod(method), "", Granularity(granularity), min_segment_chars)
    except ValueError:
        raise _damaged() from None


def read_progress(token: bytes, like: tuple[Floats, ...]) -> Progress:
    """The rest of a token that `read_options` accepted. `like` has the shapes and types of the method's arrays."""
    next_index, begun, segment_chars, raised, opener, speaker_count = _HEADER.unpack_from(token)[5:]
    offset = _HEADER.size + speaker_count * _SPEAKER.size
    if speaker_count > REMEMBERED_SPEAKERS or len(token) != offset + sum(a.nbytes for a in like) + _CHECKSUM.size:
        raise _damaged()
    recent = tuple(_SPEAKER.iter_unpack(token[_HEADER.size : offset]))
    memory = []
    for array in like:
        memory.append(np.frombuffer(token, array.dtype, array.size, offset).reshape(array.shape).copy())
        offset += array.nbytes
    numbers = np.concatenate([[turns for _, turns in recent], *(array.ravel() for array in memory)], dtype=np.float64)
    if not (0 < next_index <= LAST_INDEX and 0 <= raised <= 1 and (np.abs(numbers) < _LARGEST_STATE).all()):
        raise _damaged()
    return Progress(next_index, begun, segment_chars, raised, SpeakerMemory(opener, recent), tuple(memory))


def _damaged() -> InvalidInputError:
    return InvalidInputError("resume_token", "is damaged, or is not a resume token")
