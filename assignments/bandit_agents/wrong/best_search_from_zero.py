# fails: argmax_best
import numpy as np


def argmax(q_values):
    values = np.asarray(q_values)
    best = np.flatnonzero(values >= max(values.max(), 0)).tolist() or [0]
    return best[np.random.randint(len(best))]
