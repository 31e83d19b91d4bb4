"""The loop of a student process: take a request, run it, answer with plain data."""

import os
import pickle
import traceback
from pathlib import Path
from typing import NoReturn

from grader.sandbox import wire
from grader.sandbox.worker import seeding
from grader.sandbox.worker.facts import facts_of
from grader.sandbox.worker.program import Program, Unusable

_MAX_FRAMES = 8
_MAX_TEXT = 1000


def serve(reader: int, writer: int) -> NoReturn:
    with open(reader, "rb") as incoming, open(writer, "wb") as outgoing:
        channel = wire.Channel(incoming, outgoing)
        nowhere = os.open(os.devnull, os.O_RDWR)
        for stream in range(3):
            os.dup2(nowhere, stream)
        try:
            answer_requests(channel, Program(channel, Path.cwd()))
        except MemoryError:
            os._exit(wire.OUT_OF_MEMORY_EXIT)
        finally:
            os._exit(1)


def answer_requests(channel: wire.Channel, program: Program) -> NoReturn:
    """Goes on until the judge closes the channel, which raises EOFError or BrokenPipeError."""
    seeding.replace_system_entropy()
    channel.send(b"")  # from here on, a failure is the submission's
    while True:
        channel.send(_perform(channel.receive(), program))


def _perform(request: bytes, program: Program) -> bytes:
    try:
        seed, function, arguments = pickle.loads(request)
        seeding.seed_everything(seed)
        return _encode_result(function(program, *arguments), program)
    except BaseException as error:
        return wire.encode(_describe(program.notebook.cause_of(error) if program.notebook else error, program))


def _encode_result(value: object, program: Program) -> bytes:
    try:
        reply = wire.encode(wire.Returned(value, program.output.tail()))
    except (OverflowError, RecursionError, UnicodeError) as error:
        raise Unusable(f"The result is not plain numbers, text, lists or arrays ({error}).") from None
    if len(reply) > wire.MAX_EVIDENCE_BYTES:
        raise Unusable(f"The result is larger than {wire.MAX_EVIDENCE_BYTES >> 20} MB.")
    return reply


def _describe(error: BaseException, program: Program) -> wire.Raised:
    places = [
        (frame.f_code.co_filename, line, frame.f_code.co_name) for frame, line in traceback.walk_tb(error.__traceback__)
    ]
    traceback.clear_frames(error.__traceback__)  # frees what filled the memory
    facts = facts_of(error, str(program.folder))
    text = _text_of(error)
    if isinstance(error, SyntaxError):
        places.append((error.filename or "", error.lineno or 0, "<module>"))
        text = str(error.msg)
    if (cause := error.__cause__ or error.__context__) and isinstance(cause, OSError) and str(cause) not in text:
        text += f" (after: {cause})"
    inside = f"{program.folder}{os.sep}"
    frames = [
        (_valid(file.removeprefix(inside).replace(os.sep, "/")), line or 0, name)
        for file, line, name in places
        if file.startswith(inside)
    ]
    name = "MemoryError" if isinstance(error, MemoryError) else type(error).__name__
    text = _valid(text.replace(inside, "")[:_MAX_TEXT])
    return wire.Raised(name, text, frames[-_MAX_FRAMES:], program.output.tail(), facts)


def _text_of(error: BaseException) -> str:
    try:
        return str(error)
    except Exception:
        return ""


def _valid(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()
