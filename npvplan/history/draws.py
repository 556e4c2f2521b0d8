"""Seeded chance. A draw depends on the seed, its purpose and its place, so later records never move earlier ones."""

import zlib

import numpy as np


def generator(seed: int, purpose: str) -> np.random.Generator:
    return np.random.default_rng([seed, zlib.crc32(purpose.encode())])


def uniform(seed: int, purpose: str, count: int) -> np.ndarray:
    return generator(seed, purpose).random(count)


def deal(seed: int, purpose: str, groups: np.ndarray, hands: int) -> np.ndarray:
    """Each record's hand, when whole groups are shuffled and dealt out evenly."""
    names, member = np.unique(groups, return_inverse=True)
    return (np.argsort(uniform(seed, purpose, len(names))) % hands)[member]
