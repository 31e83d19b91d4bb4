"""The `[course]` table of assignment.toml."""

from msgspec import Struct


class CourseSettings(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """What differs between the course's editions."""

    old_gym: bool = False  # `reset` gives the state alone, and `step` four values
    angle_range: float = 0.2  # CartPole's angle is binned over ± this
