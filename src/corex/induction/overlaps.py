"""The search's inner loop, compiled."""

from typing import Any

import numpy as np
from numba import njit, uint64
from numba.extending import intrinsic


@njit(cache=True, nogil=True)
def overlaps(scopes: np.ndarray, covers: np.ndarray, start: int, stop: int) -> np.ndarray:
    """[scope, literal]: the bits that both have, in these words."""
    counts = np.empty((len(scopes), len(covers)), np.int32)
    for literal in range(len(covers)):
        for scope in range(len(scopes)):
            total = uint64(0)
            for word in range(uint64(start), uint64(stop)):
                total += _bit_count(scopes[scope, word] & covers[literal, word])
            counts[scope, literal] = total
    return counts


@intrinsic
def _bit_count(typing: Any, word: Any) -> Any:
    return word(word), lambda context, builder, signature, args: builder.ctpop(args[0])
