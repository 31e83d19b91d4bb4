"""The loop of a student process: take a request, run it, answer with plain data."""

import os
import pickle
import traceback
from pathlib import Path
from typing import NoReturn

from grader.sandbox import wire
from grader.sandbox.worker import seeding
from grader.sandbox.worker.allowances import NoNewProcess
from grader.sandbox.worker.facts import facts_of
from grader.sandbox.worker.program import Program, Unusable
from grader.sandbox.worker.witness import Witness, own_frames, valid_text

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
    witness = Witness(channel, program.folder)
    channel.send(b"")  # from here on, a failure is the submission's
    while True:
        channel.send(_perform(channel.receive(), program, witness.warned))


def _perform(request: bytes, program: Program, warned: wire.Warnings) -> bytes:
    try:
        seed, function, arguments = pickle.loads(request)
        seeding.seed_everything(seed)
        return _encode_result(function(program, *arguments), program, warned)
    except BaseException as error:
        return wire.encode(_describe(program.notebook.cause_of(error) if program.notebook else error, program, warned))


def _encode_result(value: object, program: Program, warned: wire.Warnings) -> bytes:
    try:
        reply = wire.encode(wire.Returned(value, program.output.tail(), warned, NoNewProcess.stopped_multiprocessing))
    except (OverflowError, RecursionError, UnicodeError) as error:
        raise Unusable(f"The result is not plain numbers, text, lists or arrays ({error}).") from None
    if len(reply) > wire.MAX_EVIDENCE_BYTES:
        raise Unusable(f"The result is larger than {wire.MAX_EVIDENCE_BYTES >> 20} MB.")
    return reply


def _describe(error: BaseException, program: Program, warned: wire.Warnings) -> wire.Raised:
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
    name = "MemoryError" if isinstance(error, MemoryError) else type(error).__name__
    text = valid_text(text.replace(f"{program.folder}{os.sep}", "")[:_MAX_TEXT])
    return wire.Raised(name, text, own_frames(places, program.folder), program.output.tail(), facts, warned)


def _text_of(error: BaseException) -> str:
    try:
        return str(error)
    except Exception:
        return ""
