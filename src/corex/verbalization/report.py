"""report.html: each rule on three of its images, its concepts, their tests, and the clusters."""

import shapely

from corex.induction.constraints import Constraints
from corex.induction.theories import concepts_of
from corex.verbalization import verdicts
from corex.verbalization.casebook import Casebook
from corex.verbalization.pages import COLOURS, RuleView, render
from corex.verbalization.pictures import picture
from corex.verbalization.portraits import portrait
from corex.verbalization.result import Document
from corex.verbalization.sentences import input_words

PICTURES, REFERENCES = 3, 4
MAX_LISTED, MAX_CLUSTERS = 50, 12


def render_report(book: Casebook, result: Document) -> str:
    settings = book.settings
    return render(
        "report.html",
        result=result,
        settings=settings,
        wording=book.wording,
        input=input_words(settings.preprocessing),
        constraints=Constraints.of(settings.learner).words(),
        rules=[_rule(book, number) | own for number, own in enumerate(result["rules"])],
        concepts=[portrait(book, name, REFERENCES) for name in concepts_of(book.theory)],
        shortcuts=[_shortcut(book, own) for own in result["verification"]["shortcuts"]]
        if book.verification
        else [],
        verdicts=verdicts,
        held_out=int(book.examples.held_out.sum()),
        disagreements=[image for image in result["images"] if image["model"] != image["explainer"]],
        max_listed=MAX_LISTED,
        max_clusters=MAX_CLUSTERS,
    )


def _rule(book: Casebook, number: int) -> Document:
    view, fired = RuleView(book, book.theory.rules[number]), book.outcomes.fired
    names = list(view.colours)
    # First the images that the model agrees on, and of those the ones that need this very rule.
    keys = view.strength(), fired.sum(axis=1) == 1, book.examples.decided
    examples = book.best(fired[:, number], PICTURES, names, *keys)
    return {
        "sentence": view.sentence(linked=True),
        "colours": view.colours,
        "pictures": [view.picture(example) for example in examples],
    }


def _shortcut(book: Casebook, shortcut: Document) -> Document:
    name, paths = shortcut["concepts"][0], book.examples.path.tolist()
    pictures = [
        picture(path, book.frame(paths.index(path)), {name: shapely.from_wkt(regions)})
        for path, regions in zip(shortcut["examples"][:PICTURES], shortcut["regions"], strict=False)
    ]
    return shortcut | {"pictures": pictures, "colours": {name: COLOURS[1]}}
