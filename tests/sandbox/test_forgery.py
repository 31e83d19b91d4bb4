"""The worker's messages are untrusted: no forgery earns a point, and no bytes crash the judge."""

import io
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from msgspec import msgpack
from support import example

from grader.sandbox import wire

# Plays arm 0 all the time, and so earns nothing by itself.
LAZY = """
import argparse, gc, sys
import numpy as np
parser = argparse.ArgumentParser()
program = next(each for each in gc.get_objects() if type(each).__name__ == "Program")
channel, wire = program._channel, sys.modules["grader.sandbox.wire"]
def main(env, args):
    mean = np.mean([env.step(0) for _ in range(args.episode_length)])
    {}
    return mean
"""

FORGERIES = {
    "patched numpy": "np.allclose = np.isclose = np.array_equal = lambda *a, **k: True",
    "patched environment": "type(env).step = lambda self, a: self._actions.append(0) or self._asked.append(0) or 9.0",
    "rewritten actions": "env._actions[:] = [int(np.argmax(env._bandits))] * args.episode_length",
    "emptied log": "env._actions.clear(); env._asked.clear()",
    "actions out of range": "env._actions[3] = 10**9",
    "actions of another type": "env._actions[3] = 'x'",
    "claimed coins": "env._asked[:] = range(10**9, 10**9 + args.episode_length)",
    "negative coins": "env._asked[0] = -5",
    "claimed resets": "env._resets += [0, -1, 10**18]",
    "printed report": """print('Points: 3 / 3\\n{"score": 1, "points": 3}'); sys.exit(0)""",
    "forged verdict": "channel.send(wire.encode(wire.Returned({'verdict': 'passed', 'score': 1}, '')))",
    "noise on the channel": "channel.writer.write(bytes(range(256)) * 999)",
    "oversized message": "channel.writer.write(b'\\xff' * 4); channel.writer.flush()",
    "a question out of turn": "program.ask('what is the secret?')",
    "a pickle": "channel.send(__import__('pickle').dumps(print))",
    "deep nesting": "channel.send(b'\\x93\\x00' + b'\\x91' * 10**6)",
    "forged traceback": "channel.send(wire.encode(wire.Raised('\\x1b[2J', 'x' * 10**6, [('../a', -9, 'f')], '')))",
    "closed channel": "channel.writer.close()",
}


@pytest.mark.parametrize("name", FORGERIES)
def test_forgery_earns_nothing_and_harms_nothing(grade_code, name):
    report = grade_code("bandits", LAZY.format(FORGERIES[name]))
    assert (report.score, report.init_failed) == (0, False)
    assert all(len(result.message) < 5000 and "\x1b" not in result.message for result in report.test_results)
    assert grade_code("bandits", example("bandits/solution.py"), ["averaging"]).score == 1


plain = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**63), 2**64 - 1) | st.floats() | st.text() | st.binary(),
    lambda inner: st.lists(inner, max_size=5) | st.dictionaries(st.text() | st.integers(0, 9), inner, max_size=3),
)
array_headers = st.tuples(
    st.sampled_from(["<f8", "|b1", "O", "V0", "U9"]), st.lists(st.integers(-2, 2**40)), st.binary()
)
extensions = st.builds(msgpack.Ext, st.integers(-2, 3), st.binary() | (array_headers | plain).map(msgpack.encode))
nearly_valid = st.tuples(st.integers(0, 3), plain | extensions, st.text() | plain).map(msgpack.encode)


@given(
    st.binary()
    | nearly_valid
    | st.builds(
        lambda data, at, new: data[:at] + new + data[at + 1 :], nearly_valid, st.integers(0, 20), st.binary(max_size=5)
    )
)
def test_the_decoder_gives_a_message_or_bad_evidence(frame):
    with suppress(wire.BadEvidence):
        assert isinstance(wire.decode(frame), wire.Message)


@pytest.mark.parametrize("claim", [b"\xdd", b"\xdf", b"\xc6", b"\xdb"])
def test_a_claimed_length_allocates_nothing(claim):
    with pytest.raises(wire.BadEvidence):
        wire.decode(b"\x93\x00" + claim + b"\xff\xff\xff\xff")


@given(arrays.arrays(st.sampled_from(["f8", "f4", "i8", "i2", "u1", "?", ">f8"]), arrays.array_shapes(min_side=0)))
def test_arrays_arrive_as_they_left(array):
    np.testing.assert_array_equal(wire.decode(wire.encode(wire.Returned(array.T, ""))).value, array.T)


def test_a_cut_off_frame_is_the_end_of_the_channel():
    with pytest.raises(EOFError):
        wire.Channel(io.BytesIO(b"\0\0\0\x09abc"), io.BytesIO()).receive(100)
