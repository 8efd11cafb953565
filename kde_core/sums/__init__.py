"""The engine: weighted kernel sums and neighbour search, on which every estimator is built."""
