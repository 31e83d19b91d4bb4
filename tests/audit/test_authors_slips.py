"""What a new author's audit meets: other styles of correct work, and slips in the author's own learner."""

import numpy as np

from grader.audit.dictionaries import table_from


def test_a_table_may_be_a_list_of_dictionaries():
    table, is_given = table_from([{0: [1, 2]}, {(1, 0): 3}], (2, 2, 2))
    assert table.tolist() == [[[1, 2], [0, 0]], [[0, 0], [3, 0]]] and np.count_nonzero(is_given) == 3
