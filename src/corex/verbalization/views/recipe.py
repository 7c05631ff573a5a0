"""The command that makes a run again."""

import shlex

from corex.settings import Settings, options_in
from corex.v1.relations_pb2 import Domain
from corex.verbalization.casebook import Casebook

DOMAIN_FILE = "domain.pl"
WIDTH = 88


def domain_text(domain: Domain) -> str:
    """A run keeps the program without its module line, which tells the helpers from the others."""
    offered = ", ".join(f"{own.name}/{own.concepts + 1}" for own in domain.predicates)
    return f":- module(domain, [{offered}]).\n{domain.program}"


def command(book: Casebook) -> str:
    """For a POSIX shell. RUN is the run's folder, whose model has its preprocessing in it."""
    # With the defaults, which the settings of a direct call to the service may leave out.
    decision = book.settings.decision
    given = options_in(book.settings)
    if "domain" in given:
        given["domain"] = DOMAIN_FILE
    options = options_in(Settings(**given).message())
    sides = {field.name: f"{value.name}={value.index}" for field, value in decision.ListFields()}
    if any(own.held_out for own in book.dataset.images):
        options = {"holdout_images": "HELD_OUT_DIR"} | options
        del options["holdout"]
    options["relations"] = ",".join(options["relations"])
    options.setdefault("seed", 0)
    lines = ["corex explain"]
    for name, own in {"model": "RUN", "images": "DIR", **sides, **options, "out": "NEW"}.items():
        for value in [own] if isinstance(own, str | int | float) else own:
            word = f"--{name.replace('_', '-')} {shlex.quote(str(value))}"
            if len(lines[-1]) + len(word) < WIDTH:
                lines[-1] += f" {word}"
            else:
                lines.append(f"  {word}")
    return " \\\n".join(lines)
