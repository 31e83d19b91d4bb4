"""The channel between the judge and a student's process.

The judge sends pickles. It receives only MessagePack of bounded size, which cannot name a class or run code.
"""

import math
from contextlib import suppress
from dataclasses import dataclass
from typing import IO, Annotated, Any

import msgspec
import numpy as np
from msgspec import Meta, Struct, msgpack

MAX_EVIDENCE_BYTES = 8 << 20
OUT_OF_MEMORY_EXIT = 86  # for a worker with too little memory left to say so
OUT_OF_TIME = "<out of time>"  # in place of an exception's name, from a worker that is about to be killed
MAX_WARNINGS = 5

Word = Annotated[str, Meta(max_length=2000)]

_ARRAY, _OPAQUE = 1, 2
_ARRAY_TYPES = {"b": "|b1", "i": "<i8", "u": "<i8", "f": "<f8"}


class BadEvidence(Exception):
    """The bytes are not a message that an untouched worker sends."""


@dataclass(frozen=True)
class Opaque:
    """Stands for a value that is not plain data."""

    type_name: str

    def __repr__(self) -> str:
        return f"<{self.type_name}>"


class Warned(Struct, array_like=True):
    text: Word
    file: Word
    line: int


Warnings = Annotated[list[Warned], Meta(max_length=MAX_WARNINGS)]


class Returned(Struct, tag=0, array_like=True):
    value: Any
    output: str  # the end of what was printed
    warned: Warnings = []
    was_refused_a_process: bool = False


class Facts(Struct, array_like=True):
    """What tells an exception's cause, whatever its text says."""

    kinds: Annotated[list[Word], Meta(max_length=20)] = []  # the names of its class and of that class's bases
    errno: int | None = None
    module: Word = ""  # that an import wanted, or that lacks an attribute
    name: Word = ""  # of the missing variable, attribute or file
    names_used: Annotated[list[Word], Meta(max_length=20)] = []  # by the expression that failed
    unpacked_into: int | None = None  # how many variables, if unpacking failed


class Raised(Struct, tag=1, array_like=True):
    type_name: str
    text: str
    frames: Annotated[list[tuple[str, int, str]], Meta(max_length=20)]  # the student's file, line and function
    output: str
    facts: Facts = msgspec.field(default_factory=Facts)
    warned: Warnings = []


class Asked(Struct, tag=2, array_like=True):
    """A question to the judge in the middle of a call, such as a step of an environment that the judge hosts."""

    question: Any


Message = Returned | Raised | Asked


class Channel:
    """Carries frames that start with their length."""

    def __init__(self, reader: IO[bytes], writer: IO[bytes]) -> None:
        self.reader = reader
        self.writer = writer

    def send(self, frame: bytes) -> None:
        self.writer.write(len(frame).to_bytes(4) + frame)
        self.writer.flush()

    def receive(self, limit: float = math.inf) -> bytes:
        header = self.reader.read(4)
        size = int.from_bytes(header)
        if size > limit:
            raise BadEvidence("a message is too large")
        frame = self.reader.read(size)
        if len(header) < 4 or len(frame) < size:
            raise EOFError
        return frame

    def close(self) -> None:
        for stream in (self.reader, self.writer):
            with suppress(OSError):  # the other end may have gone with data unsent
                stream.close()


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray) and value.ndim and value.dtype.kind in _ARRAY_TYPES:
        dtype = _ARRAY_TYPES[value.dtype.kind]
        return msgpack.Ext(_ARRAY, msgpack.encode((dtype, value.shape, np.asarray(value, dtype).tobytes())))
    if isinstance(value, float | np.floating):
        return float(value)
    if isinstance(value, np.ndarray | np.integer | np.bool_):
        return value.tolist()
    if isinstance(value, range):
        return list(value)
    for plain_type in (int, str):
        if isinstance(value, plain_type):
            return plain_type(value)
    if hasattr(value, "__array__") and not isinstance(value, np.generic | type):
        return np.asarray(value)
    if hasattr(type(value), "as_integer_ratio"):
        return float(value)
    return msgpack.Ext(_OPAQUE, type(value).__name__.encode())


def _extension(code: int, data: memoryview) -> Any:
    if code == _OPAQUE:
        return Opaque(bytes(data[:60]).decode(errors="replace"))
    dtype, shape, content = msgpack.decode(data, type=tuple[str, list[int], bytes])
    # An empty array can claim any length along its other axes, and a check might loop over them.
    if code != _ARRAY or dtype not in _ARRAY_TYPES.values() or not all(0 <= n <= MAX_EVIDENCE_BYTES for n in shape):
        raise ValueError("not an array")
    return np.frombuffer(content, dtype).reshape(shape).copy()


encode = msgpack.Encoder(enc_hook=_plain).encode
_decoder = msgpack.Decoder(Message, ext_hook=_extension)


def decode(frame: bytes) -> Message:
    try:
        message: Message = _decoder.decode(frame)
    except (msgspec.DecodeError, ValueError, TypeError, OverflowError, RecursionError, MemoryError) as error:
        raise BadEvidence("a message is malformed") from error
    return message
