"""Preparing a download from Hugging Face."""

from huggingface_hub import constants

DAY = 24 * 3600


def bound_timeout() -> None:
    """Behind a mirror, HF_HUB_ETAG_TIMEOUT can be years. httpx2 2.19 overflows at 25 days."""
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, DAY)
