"""Cliff walking (Sutton and Barto, example 6.6). The states are numbered by rows."""

from environment import BaseEnvironment

MOVES = (-1, 0), (0, -1), (1, 0), (0, 1)  # up, left, down, right


class Environment(BaseEnvironment):
    rows, cols = 4, 12
    start, goal = (3, 0), (3, 11)

    def env_start(self):
        self.position = self.start
        return self.observation(self.position)

    def env_step(self, action):
        down, right = MOVES[action]
        row = min(max(self.position[0] + down, 0), self.rows - 1)
        column = min(max(self.position[1] + right, 0), self.cols - 1)
        fell = row == self.rows - 1 and 0 < column < self.cols - 1
        self.position = self.start if fell else (row, column)
        return -100.0 if fell else -1.0, self.observation(self.position), self.position == self.goal

    def observation(self, position):
        return position[0] * self.cols + position[1]
