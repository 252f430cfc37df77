"""Cuts a failing sequence down to the steps and fields that matter."""

import copy
from collections.abc import Callable

import edits
from grammar import Json

# Each attempt replays a sequence on both servers.
MAX_ATTEMPTS = 150
ESSENTIAL: set[edits.Place] = {("apiVersion",), ("kind",), ("metadata",), ("metadata", "name")}


def without(steps: list[Json], index: int, place: edits.Place) -> list[Json]:
    steps = copy.deepcopy(steps)
    del edits.at(steps[index]["body"], place[:-1])[place[-1]]
    return steps


def shrink(steps: list[Json], fails: Callable[[list[Json]], bool]) -> list[Json]:
    """`fails(steps)` holds, and so it does of the result, which ends with the same request."""
    attempts = 0

    def adopt(candidate: list[Json]) -> bool:
        nonlocal steps, attempts
        attempts += 1
        if attempts > MAX_ATTEMPTS or not fails(candidate):
            return False
        steps = candidate
        return True

    size = len(steps) - 1
    while size > 0:
        end = len(steps) - 1
        while end > 0:
            start = max(end - size, 0)
            adopt(steps[:start] + steps[end:])
            end = start
        size //= 2

    for depth in range(1, 7):
        for index in reversed(range(len(steps))):
            # From the end, so that a deletion moves no place that is still to come.
            for place in reversed(list(edits.places(steps[index].get("body")))):
                if len(place) == depth and place not in ESSENTIAL:
                    adopt(without(steps, index, place))
    return steps
