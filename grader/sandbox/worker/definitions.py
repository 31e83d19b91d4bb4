"""Functions and classes that the judge has sent by value. See `grader.sandbox.pickling`."""

import functools
import pickle
from typing import Any


@functools.cache
def definition(pickled: bytes) -> Any:
    return pickle.loads(pickled)
