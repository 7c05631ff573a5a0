"""Logs as one JSON object a line, on standard error."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from pythonjsonlogger.json import JsonFormatter

_fields: ContextVar[dict[str, str]] = ContextVar("log_fields")


def configure(process: str) -> None:
    handler = logging.StreamHandler()
    handler.addFilter(_add_fields)
    handler.setFormatter(
        JsonFormatter(
            "%(levelname)s %(name)s %(message)s",
            rename_fields={"levelname": "level", "name": "logger"},
            static_fields={"process": process},
            timestamp="time",
        )
    )
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("corex_services").setLevel(logging.INFO)
    for name in ("temporalio.activity", "urllib3"):  # they repeat what each call's record says
        logging.getLogger(name).setLevel(logging.ERROR)
    logging.captureWarnings(True)


@contextmanager
def fields(**given: str) -> Iterator[dict[str, str]]:
    """Put these into every record of this task, and of the tasks that it starts."""
    token = _fields.set(given)
    try:
        yield given
    finally:
        _fields.reset(token)


def current() -> dict[str, str]:
    """The innermost fields. What is added to them counts from then on."""
    return _fields.get({})


def _add_fields(record: logging.LogRecord) -> bool:
    vars(record).update({name: value for name, value in current().items() if value})
    return True
