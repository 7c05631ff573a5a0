"""The views as HTML: one at a time, or all together as the report."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from typing import Any
from urllib.parse import urlencode

from corex.concepts import concepts_masked, own_name
from corex.depictions import depicted
from corex.errors import InputError
from corex.induction.constraints import Constraints
from corex.induction.theories import concepts_of, is_weighted
from corex.store import Store
from corex.v1.crp_pb2 import ExamineResponse
from corex.v1.verbalization_pb2 import RenderRequest, RenderResponse, View
from corex.verbalization import verdicts
from corex.verbalization.casebook import Casebook
from corex.verbalization.contrast import Case
from corex.verbalization.result import coverage, model_accuracy, run_notes
from corex.verbalization.sentences import input_words
from corex.verbalization.views import recipe
from corex.verbalization.views.answers import Answer, answer
from corex.verbalization.views.browsing import select
from corex.verbalization.views.gallery import other_concepts
from corex.verbalization.views.illustrator import Exhibit, Illustrator
from corex.verbalization.views.palette import sought
from corex.verbalization.views.rendering import render
from corex.verbalization.views.sections import CARDS, Sections

IN_REPORT = (
    "summary",
    "changes",
    "rules",
    "concepts",
    "clusters",
    "disagreements",
    "tests",
    "settings",
)
VIEWS = (*IN_REPORT, "concept", "images", "image")
Link = Callable[..., str | None]  # from a view and its fields to an address, if there is one


def render_view(request: RenderRequest, store: Store) -> RenderResponse:
    with closing(Casebook(request.study, store)) as book:
        seen = request.examined if request.HasField("examined") else None
        return RenderResponse(html=_view(book, request.view, seen))


def _view(book: Casebook, view: View, seen: ExamineResponse | None) -> str:
    if view.name not in VIEWS:
        raise InputError(f"There is no view {view.name[:50]!r}. Give one of {', '.join(VIEWS)}.")
    if view.concept or view.name == "concept":
        view.concept = own_name(view.concept.strip(), book.settings.layers)
    values = _values(book, _on_page if view.controls else lambda view, **fields: None)
    values |= {"view": view, "controls": view.controls}
    if view.name == "images":
        values["selection"] = select(book, view)
    elif view.name == "image":
        values["answer"] = answer_for(values["sections"], view, seen)
    return render("view.html", **values)


def render_report(book: Casebook) -> str:
    carded = concepts_of(book.theory)[:CARDS]

    def link(view: str, concept: str = "", **fields: object) -> str | None:
        if view == "concept":
            return f"#{concept}" if concept in carded else None
        return f"#{view}" if view in IN_REPORT else None

    return render("report.html", names=IN_REPORT, controls=False, **_values(book, link))


def answer_for(sections: Sections, view: View, seen: ExamineResponse | None) -> Answer:
    """For a new image that was `seen`, or else for the one that the view names."""
    book = sections.book
    if seen:
        exhibit = Exhibit(view.path, None, *depicted(seen.depiction))
        return answer(sections.illustrator, Case.examined(seen), exhibit)
    if not view.HasField("number"):
        return sections.answer(book.example_at(view.path))
    if view.number >= (count := len(book.examples.path)):
        raise InputError(f"The run has no image number {view.number}. Give one below {count}.")
    return sections.answer(view.number)


def _on_page(view: str, **fields: object) -> str:
    return f"#{urlencode({'view': view} | {k: v for k, v in fields.items() if v != ''})}"


def _values(book: Casebook, link: Link) -> dict[str, Any]:
    illustrator = Illustrator(book, lambda concept: link("concept", concept=concept))
    return {
        "book": book,
        "sections": Sections(illustrator),
        "link": link,
        "chip": illustrator.chip,
        "wording": illustrator.wording,
        "before": replace(illustrator, as_before=True),
        "brief": replace(illustrator.wording, brief=True),
        "target": book.wording.side(True),
        "contrast": book.wording.side(False),
        "weighted": is_weighted(book.theory),
        "constraints": Constraints.of(book.settings.learner),
        "masked": concepts_masked(book.settings.masks),
        "verdicts": verdicts,
        "concepts_of": concepts_of,
        "coverage": coverage,
        "input_words": input_words,
        "model_accuracy": model_accuracy,
        "other_concepts": other_concepts,
        "recipe": recipe,
        "run_notes": run_notes,
        "sought": sought,
    }
