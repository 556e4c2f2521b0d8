"""Seeded random numbers. Each purpose has its own stream, so a new use of randomness never changes another."""

import zlib

import numpy as np


def generator(seed: int, purpose: str) -> np.random.Generator:
    """Returns the random generator for one purpose. Renaming a purpose changes its draws, and so users' results."""
    return np.random.default_rng([seed, zlib.crc32(purpose.encode())])


def uniform(seed: int, purpose: str, count: int) -> np.ndarray:
    """Returns draws from 0 to 1. Asking for more, as when records are added, leaves the earlier ones as they were."""
    return generator(seed, purpose).random(count)


def group_folds(seed: int, groups: np.ndarray, folds: int) -> np.ndarray:
    """Returns each record's fold for a shuffled group k-fold split, in which a group's records stay together."""
    names, member = np.unique(groups, return_inverse=True)
    return (np.argsort(uniform(seed, "folds", len(names))) % folds)[member]
