"""The Prometheus metrics, and the log record of each call."""

import asyncio
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager

from prometheus_client import Counter, Gauge, Histogram

from corex.errors import BusyError, StoppedError
from corex_services.shell import logs
from corex_services.shell.statuses import failure, public

CALLS = Counter("corex_calls", "Calls that have ended.", ["service", "method", "outcome"])
SECONDS = Histogram(
    "corex_call_seconds",
    "How long the calls took that were not refused as busy.",
    ["service", "method"],
    buckets=(0.005, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 300, 1800),
)
IMAGES = Counter("corex_images", "Images that were computed, not recalled.", ["service", "method"])
LOOKUPS = Counter("corex_cache_lookups", "Of results and of loaded models.", ["cache", "outcome"])
FREED = Counter("corex_freed_bytes", "What sweeps have taken out of the store.")
IN_FLIGHT = Gauge("corex_work_in_flight", "Work that was admitted and has not ended.", ["work"])
log = logging.getLogger(__name__)


@contextmanager
def observed(service: str, method: str, **more: str) -> Iterator[None]:
    """Count and log one call. Whatever it raises comes out as an error that the caller may see."""
    start, outcome, problem = time.perf_counter(), "OK", {}
    with logs.fields(service=service, method=method, **more) as fields:
        try:
            yield
        except asyncio.CancelledError, GeneratorExit:
            outcome = StoppedError.reason
            raise
        except BaseException as error:  # after a panic in Rust, gRPC would never answer
            shown = public(error)
            outcome, problem = shown.reason, {"error": failure(shown).message}
            raise shown from None
        finally:
            seconds = time.perf_counter() - start
            CALLS.labels(service, fields["method"], outcome).inc()
            # Callers that wait for a turn ask again and again.
            if outcome != BusyError.reason:
                SECONDS.labels(service, fields["method"]).observe(seconds)
                log.info("call", extra={"outcome": outcome, "seconds": round(seconds, 4)} | problem)
