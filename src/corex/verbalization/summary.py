"""A run in a few lines of plain text."""

from collections.abc import Iterator

from corex.v1.job_pb2 import JobSettings
from corex.verbalization.result import Document
from corex.verbalization.sentences import Wording, input_words
from corex.verbalization.verdicts import tally


def summary_lines(result: Document, settings: JobSettings) -> Iterator[str]:
    wording, fidelity = Wording.of(settings), result["fidelity"]
    yield from (f"{number}. {rule['text']}" for number, rule in enumerate(result["rules"], 1))
    if result["leak"] is not None:
        chance = wording.number(result["leak"])
        yield wording.language.leak.format(target=result["target"], chance=chance)
    else:
        words = wording.language.otherwise if result["rules"] else wording.language.always
        yield words.format(result["contrast"])
    low, high = fidelity["interval"]
    yield ""
    yield (
        f"Held-out fidelity {fidelity['held_out']:.3f} (95% interval {low:.3f} to "
        f"{high:.3f}); majority {fidelity['majority']:.3f}; fit {fidelity['fit']:.3f}."
    )
    if len(result["lengths"]) > 1:
        lengths = (f"{own['literals']}: {own['fidelity']:.3f}" for own in result["lengths"])
        yield f"By --max-literals, cross-validated on the fit images: {', '.join(lengths)}."
    if result["verification"] and (tested := tally(result["verification"])):
        yield tested
    if suggested := result["suggestions"]:
        names = (f"{x['concept']} {x['name'] or '(unsure)'} {x['score']:.2f}" for x in suggested)
        yield f"Names with a ? are model-suggested. With their scores: {', '.join(names)}."
    yield f"The model's input: {input_words(settings.preprocessing)}."
    if result["changes"]:
        yield from _changes(result["changes"])
    yield from result["notes"]


def _changes(changes: Document) -> Iterator[str]:
    before, after = changes["before"], changes["after"]
    yield ""
    if changes["flipped"]:
        yield f"The masked model decides the other way on {changes['flipped']} images."
    yield from (f"Removed: {text}" for text in changes["removed"])
    yield from (f"Added: {text}" for text in changes["added"])
    yield (
        f"Rules kept: {changes['kept']}. Images covered: {before['covered']}, now "
        f"{after['covered']} ({len(changes['gained'])} gained, {len(changes['lost'])} lost). "
        f"Held-out fidelity: {before['held_out']:.3f}, now {after['held_out']:.3f}. "
        f"Fit: {before['fit']:.3f}, now {after['fit']:.3f}."
    )
