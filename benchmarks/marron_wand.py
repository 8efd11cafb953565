"""How good the selectors are: `python -m benchmarks.marron_wand [samples]`. Exits with 1 on a missed target.

For each of Marron and Wand's 15 normal mixtures and two sample sizes, a selector's figure is its mean
integrated squared error over that of the best fixed bandwidth. The errors are exact, in closed form.
"""

import sys

import numpy as np

from benchmarks.speed import print_line
from kde_core import Mixture, mixture_error, select_bandwidth
from kde_core.arrays import Floats
from kde_core.mixtures import MIXTURES

METHODS = ("auto", "normal", "silverman", "sheather_jones", "isj")
SIZES = (200, 2000)
MEAN_TARGET, WORST_TARGET = 1.13, 1.6


def error_ratios(mixture: Mixture, n: int, samples: int) -> Floats:
    """One figure for each of METHODS."""
    best, totals = mixture_error(mixture, n=n).bandwidth[0], np.zeros(1 + len(METHODS))
    for seed in range(samples):
        x = mixture.sample(n, seed)
        chosen = [select_bandwidth(x, method=method).bandwidth[0] for method in METHODS]
        totals += mixture_error(mixture, x=x, candidates=[best, *chosen]).ise
    return totals[1:] / totals[0]


def main(samples: int = 100) -> int:
    print_line(["Density", "n", *METHODS])
    print_line(["---"] * (2 + len(METHODS)))
    table = []
    for name, mixture in MIXTURES.items():
        for n in SIZES:
            table.append(error_ratios(mixture, n, samples))
            print_line([name, str(n), *(f"{ratio:.2f}" for ratio in table[-1])])
    mean, worst = np.mean(table, axis=0), np.max(table, axis=0)
    print_line([f"Mean (target {MEAN_TARGET})", "", *(f"{ratio:.3f}" for ratio in mean)])
    print_line([f"Worst (target {WORST_TARGET})", "", *(f"{ratio:.3f}" for ratio in worst)])
    return 0 if mean[0] <= MEAN_TARGET and worst[0] <= WORST_TARGET else 1


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:2])))
