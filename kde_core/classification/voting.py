"""The k nearest rows vote. Rows tied at the k-th distance share the places that are left."""

from dataclasses import dataclass

import numpy as np

from kde_core.arrays import Floats, Integers
from kde_core.classification.labels import Classes
from kde_core.sums.neighbours import Neighbours, search
from kde_core.sums.sites import Sites
from kde_core.sums.votes import Voters, count_votes

_FLAGS_A_FLOAT = 52


@dataclass(frozen=True)
class Electorate:
    """Labelled rows, ready to vote. Distances are in `units` on each axis."""

    rows: Floats
    sites: Sites
    voters: Voters
    units: Floats
    by_distance: bool

    @classmethod
    def of(cls, x: Floats, classes: Classes, units: Floats, by_distance: bool) -> "Electorate":
        sites = Sites.of(x)
        if sites.merged is None:
            starts, codes, sizes = np.arange(len(x) + 1), classes.codes, np.ones(len(x))
        else:
            keys, counts = np.unique(sites.of_row * len(classes.names) + classes.codes, return_counts=True)
            site, codes = np.divmod(keys, len(classes.names))
            starts, sizes = np.append(0, np.cumsum(np.bincount(site))), counts.astype(np.float64)
        soles = np.where(sites.counts == 1, codes[starts[:-1]], -1).astype(np.int16)
        return cls(x, sites, Voters(starts, soles, codes, sizes, classes.precedence), units, by_distance)

    def vote(self, at: Floats, k: int) -> tuple[Integers, Floats]:
        """The winning class at each point, and each class's share of the votes."""

        def tally(found: Neighbours) -> Floats:
            return self._count(
                found, found.shares(k), np.full(len(found.sites), -1), len(self.voters.precedence)
            )

        if at is self.rows:  # Equal rows then share one search, and the rows' order serves twice.
            out = self.sites.for_each_row(search(self.sites, self.sites.points, k, tally, self.units))
        else:
            out = search(self.sites, at, k, tally, self.units)
        return out[:, 0].astype(np.int64), np.ascontiguousarray(out[:, 1:])

    def leave_one_out(self, candidates: Integers) -> Floats:
        """For each k and class, how many of its rows the others label rightly. One search serves every k."""
        voters = self.voters
        columns, bits = np.divmod(np.arange(len(candidates)), _FLAGS_A_FLOAT)

        def judge(found: Neighbours) -> Floats:
            """A bit for each k, so that memory does not grow with rows times candidates."""
            flags = np.zeros((len(found.sites), columns[-1] + 1))
            for k, column, bit in zip(candidates, columns, bits, strict=True):
                winners = self._count(found, found.shares(k, leave_out=True), found.queries, 0)[:, 0]
                flags[:, column] += (winners == voters.classes[found.queries]) * 2.0**bit
            return flags

        blocs = self.sites.points
        if len(blocs) < len(voters.sizes):
            blocs = np.repeat(blocs, np.diff(voters.starts), axis=0)
        flags = search(self.sites, blocs, int(candidates.max()) + 1, judge, self.units).astype(np.int64)
        right = (flags[:, column] >> bit & 1 for column, bit in zip(columns, bits, strict=True))
        return np.array(
            [np.bincount(voters.classes, voters.sizes * flag) for flag in right], dtype=np.float64
        )

    def _count(self, found: Neighbours, shares: Floats, absent: Integers, classes: int) -> Floats:
        out = np.zeros((len(shares), 1 + classes))
        count_votes(self.voters, found.sites, found.distances, shares, absent, self.by_distance, out)
        return out
