"""Inducing, reading and writing word clusters. `brown` and `clark` import numba."""
