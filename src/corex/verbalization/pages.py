"""What the HTML pages share."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import jinja2
import numpy as np
from markupsafe import Markup

from corex.relations.counting import COUNTING, leanings
from corex.v1.theory_pb2 import Literal, Rule
from corex.verbalization.casebook import Casebook
from corex.verbalization.pictures import Picture

# Okabe and Ito's colours, which stay apart under colour blindness, the lightest first.
COLOURS = ("#56b4e9", "#e69f00", "#f0e442", "#cc79a7", "#2fc79b", "#ff7f45", "#ffffff", "#8fa8ff")
OUTLINED = 4


@dataclass(frozen=True)
class RuleView:
    """A rule whose concepts have the same colours in its sentence and in its pictures."""

    book: Casebook
    rule: Rule

    @property
    def literals(self) -> Sequence[Literal]:
        """Those that can be shown."""
        return [own for own in leanings(self.rule.literals) if not own.negated]

    @property
    def colours(self) -> dict[str, str]:
        names = dict.fromkeys(name for literal in self.literals for name in literal.concepts)
        return {name: COLOURS[index % len(COLOURS)] for index, name in enumerate(names)}

    def sentence(self, linked: bool) -> str:
        colours = self.colours

        def chip(name: str, label: str) -> str:
            style = (
                Markup(' style="background:{}"').format(colours[name]) if name in colours else ""
            )
            link = Markup(' href="#{}"').format(name) if linked else ""
            return Markup('<a class="concept"{}{}>{}</a>').format(link, style, label)

        return replace(self.book.wording, text=Markup, decorate=chip).sentence(self.rule)

    def strength(self) -> np.ndarray:
        """Per example, the relevance of the rule's weakest concept, or of all that it counts."""
        relevances = [abs(self.book.relevance(name)) for name in self.colours]
        counts = any(literal.relation == COUNTING for literal in self.rule.literals)
        return (np.sum if counts else np.min)(relevances or [self.book.examples.margin], axis=0)

    def picture(self, example: int) -> Picture:
        """Of the many concepts that a rule may count, only the strongest are outlined."""
        counted = {c for x in self.rule.literals if x.relation == COUNTING for c in x.concepts}
        needed = {c for x in self.rule.literals if x.relation != COUNTING for c in x.concepts}
        optional = [name for name in self.colours if name in counted - needed]
        optional.sort(key=lambda name: -abs(self.book.relevance(name)[example]))
        names = [name for name in self.colours if name not in optional[OUTLINED:]]
        return self.book.picture(example, names, self.literals)


def render(template: str, **values: object) -> str:
    return _environment().get_template(template).render(**values)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("corex.verbalization"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["percent"] = "{:.1%}".format
    environment.filters["base64"] = lambda data: base64.b64encode(data).decode()
    return environment
