"""Counting the neighbours' votes."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kde_core.arrays import Floats, Integers
from kde_core.sums.compiler import compiled_as_written, inlined_as_written

_EVEN = 1e-12  # Votes this close, relative to their size, differ only by rounding.


class Voters(NamedTuple):
    """The rows of one class at one site vote as a bloc. A site's blocs run from its start to the next's."""

    starts: Integers
    soles: NDArray[np.int16]  # The class of each site's one row, or -1: small, to miss the cache less.
    classes: Integers  # Of each bloc.
    sizes: Floats  # Of each bloc.
    precedence: Integers  # Of each class: the least wins when nothing else decides.


@compiled_as_written
def count_votes(
    voters: Voters,
    sites: Integers,
    distances: Floats,
    shares: Floats,
    absent: Integers,
    by_distance: bool,
    out: Floats,
) -> None:
    """Fill a row of `out` for each query: the winning class and then, if there is room, each class's share.

    One row of the query's `absent` bloc, unless that is -1, does not vote.
    """
    votes, called = np.zeros(len(voters.precedence)), np.empty(len(voters.precedence) + 1, np.int64)
    soles = np.empty(sites.shape[1], np.int64)
    for query in range(len(sites)):
        total, count, nearest = 0.0, 0, np.inf
        for rank in range(sites.shape[1]):  # In a loop of their own, the misses of the cache overlap.
            soles[rank] = voters.soles[np.uint64(sites[query, rank])]
        for rank in range(sites.shape[1]):
            share, distance, site = shares[query, rank], distances[query, rank], sites[query, rank]
            if share == 0:
                break
            sole = soles[rank] if absent[query] < 0 or distance > 0 else -1
            first, last = (0, 1) if sole >= 0 else (voters.starts[site], voters.starts[site + 1])
            for bloc in range(first, last):
                code = np.uint64(sole if sole >= 0 else voters.classes[bloc])
                vote = share if sole >= 0 else share * (voters.sizes[bloc] - (bloc == absent[query]))
                if by_distance and vote > 0:  # 1 / distance, by which rows at distance 0 silence the rest.
                    nearest = min(nearest, distance)
                    vote *= nearest / distance if distance > nearest else 1.0
                called[np.uint64(count)] = code
                count += (votes[code] == 0) & (vote > 0)
                votes[code] += vote
                total += vote
        winner = called[0]
        for index in range(1, count):
            rival = called[index]
            lead = votes[rival] - votes[winner]
            if abs(lead) <= _EVEN * total:
                lead = _nearer(
                    voters, sites[query], distances[query], shares[query], absent[query], rival, winner
                )
            winner = rival if lead > 0 else winner
        out[query, 0] = winner
        for index in range(count):
            if out.shape[1] > 1:
                out[query, 1 + called[index]] = votes[called[index]] / total
            votes[called[index]] = 0.0


@inlined_as_written
def _nearer(
    voters: Voters, sites: Integers, distances: Floats, shares: Floats, absent: int, one: int, other: int
) -> float:
    """Above 0 if class `one` has more rows than the `other` at the least distance where they differ."""
    lead = 0.0
    for rank in range(len(sites)):
        if shares[rank] == 0 or (lead != 0 and distances[rank] > distances[rank - 1]):
            break
        for bloc in range(voters.starts[sites[rank]], voters.starts[sites[rank] + 1]):
            side = int(voters.classes[bloc] == one) - int(voters.classes[bloc] == other)
            lead += side * (voters.sizes[bloc] - (bloc == absent))
    return lead if lead != 0 else float(voters.precedence[other] - voters.precedence[one])
