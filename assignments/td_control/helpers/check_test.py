"""A quick look at a learnt policy. It plays no part in the grade."""

import numpy as np

START, GOAL = (3, 0), (3, 11)
MOVES = {0: (-1, 0), 1: (0, 1), 2: (1, 0), 3: (0, -1)}  # up, right, down, left


def run_check(check_name, policy):
    """Says whether `policy`, an action for each of the 48 states, leads from the start to the goal."""
    actions, (row, column) = np.reshape(policy, (4, 12)), START
    for steps in range(1, actions.size):
        down, right = MOVES.get(int(actions[row, column]), (0, 0))
        row, column = min(max(row + down, 0), 3), min(max(column + right, 0), 11)
        if (row, column) == GOAL:
            print(f"The policy reaches the goal in {steps} steps. The shortest way has 13.")
            return
        if row == 3 and column > 0:
            break
    print("The policy does not reach the goal.")
