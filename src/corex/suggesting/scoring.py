"""How well a word describes a concept's crops.

Words do not compete for a score. If they did, the least bad of two would look certain, and
synonyms would halve each other's. Each word has to beat descriptions that say nothing instead.
"""

import numpy as np
from scipy.special import expit

VAGUE = (
    "something",
    "nothing",
    "a thing",
    "an object",
    "a photo",
    "a picture",
    "an image",
    "a drawing",
    "a close-up",
    "a detail",
    "a blurry image",
    "an abstract image",
    "a texture",
    "a pattern",
    "a background",
    "a shape",
)
MIN_SCORE = 0.7
MIN_CROPS = 3  # fewer do not show what a concept's images have in common


def word_scores(
    crops: np.ndarray, words: np.ndarray, vague: np.ndarray, scale: float
) -> np.ndarray:
    """From embeddings: the probability of each word against the best vague one, over the crops."""
    lead = crops @ words.T - (crops @ vague.T).max(1, keepdims=True)
    return expit(scale * lead.astype(float)).mean(0)
