"""L-BFGS in float32. A step of scipy's or torch's takes longer than the head's loss and gradient do."""

from collections import deque
from collections.abc import Callable, Sequence

import numpy as np
from numba import njit

from xlal.text.layout import Floats

HISTORY = 10
# A step must win this share of the fall that its slope promises.
ENOUGH = 1e-4
MOST_TRIES = 8
LEAST_BEND = 1e-10


@np.errstate(invalid="ignore", divide="ignore", over="ignore")  # A step too long for float32 is shortened.
def minimise(objective: Callable[[Floats], tuple[float, Floats]], size: int, steps: int) -> Floats:
    """From zero. `objective` gives a value of at least 0, and its gradient."""
    point: Floats = np.zeros(size, np.float32)
    history: deque[tuple[Floats, Floats, float]] = deque(maxlen=HISTORY)
    value, gradient = objective(point)
    for _ in range(steps):
        move = _direction(gradient, history)
        if (promised := _dot(move, gradient)) < -value:
            move *= value / -promised
        for _ in range(MOST_TRIES):
            promised = _dot(move, gradient)
            after, following = objective(trial := point + move)
            bend = _dot(move, turn := following - gradient)
            if after < value + ENOUGH * promised and np.isfinite(after + bend):
                break
            # To the foot of the parabola through both values. NaN takes the shortest step.
            move *= min(0.5, max(0.1, promised / min(2 * (value + promised - after), -1e-30)))
        else:
            break
        # The loss is not convex, and a move along which it curves down would spoil later directions.
        if bend > LEAST_BEND:
            history.append((move, turn, bend))
        point, value, gradient = trial, after, following
    return point


def _direction(gradient: Floats, history: Sequence[tuple[Floats, Floats, float]]) -> Floats:
    """The two-loop recursion, over past moves, the turns that they gave the gradient, and their products."""
    direction, shares = -gradient, []
    for move, turn, bend in reversed(history):
        shares.append(_dot(move, direction) / bend)
        _add(direction, -shares[-1], turn)
    if history:
        _, turn, bend = history[-1]
        direction *= bend / _dot(turn, turn)
    for move, turn, bend in history:
        _add(direction, shares.pop() - _dot(turn, direction) / bend, move)
    return direction


@njit(cache=True, nogil=True, fastmath=True)
def _add(total: Floats, times: float, other: Floats) -> None:
    for place in range(len(total)):
        total[place] += np.float32(times) * other[place]


@njit(cache=True, nogil=True, fastmath=True)
def _dot(one: Floats, other: Floats) -> float:
    total = np.float32(0)
    for place in range(len(one)):
        total += one[place] * other[place]
    return float(total)
