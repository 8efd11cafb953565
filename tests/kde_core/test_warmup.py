import json
import subprocess
import sys

# A fresh process, in which nothing but the warm-up and then every kind of call has run.
SCRIPT = """
import gc, json, numba, numpy as np
from kde_core import Adaptive, classify, estimate_density, histogram, regress, select_bandwidth
from kde_core.warmup import warm_up

def signatures():
    loops = [found for found in gc.get_objects() if type(found) is numba.core.registry.CPUDispatcher]
    steps = {name for loop in loops for name in loop.py_func.__code__.co_names}  # Cached in their callers.
    # Two processes fill the cache at once, which is safe only while no cached loop has two signatures.
    assert all(len(loop.signatures) <= 1 for loop in loops if loop.stats.cache_path)
    return {f"{loop.__module__}.{loop.__name__}": len(loop.signatures) for loop in loops
            if loop.__module__.startswith("kde_core") and loop.__name__ not in steps}

warm_up()
warm, abramson = signatures(), Adaptive("abramson")
for rows in (40, 6000):
    table = np.random.default_rng(0).normal(size=(rows, 3))
    for x in (table[:, 0], table[:, 0].copy(), table[:, :2].round(1), np.asfortranarray(table, np.float32)):
        x.flags.writeable = False
        for kernel in ("gaussian", "tricube", "exponential"):
            estimate_density(x, weights=table[:, 0] ** 2, kernel=kernel, at="data", adaptive=abramson)
        classify(x, table[:, 1] > 0, at=x[:9])
        regress(x, table[:, 2], bandwidth=0.5, at=x[:9])
    estimate_density(table[:, 0], include=["cdf", "band", "peaks"], quantiles=0.5, bounds=[-9, 9])
    estimate_density(table[:, :2], include=["log_density"])
    select_bandwidth(table[:, 0], method="lscv")
    histogram(table[:, 0])
print(json.dumps([warm, signatures()]))
"""


def test_warm_up_leaves_nothing_to_compile():
    output = subprocess.run([sys.executable, "-c", SCRIPT], check=True, stdout=subprocess.PIPE).stdout
    warm, after = json.loads(output)
    assert {name: count for name, count in warm.items() if count != 1} == {}
    assert after == warm
