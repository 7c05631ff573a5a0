"""What the HTML pages share."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import jinja2
import numpy as np
from markupsafe import Markup

from corex.v1.theory_pb2 import Literal, Rule
from corex.verbalization.casebook import Casebook

# Okabe and Ito's colours, which stay apart under colour blindness, the lightest first.
COLOURS = ("#56b4e9", "#e69f00", "#f0e442", "#cc79a7", "#2fc79b", "#ff7f45", "#ffffff", "#8fa8ff")


@dataclass(frozen=True)
class RuleView:
    """A rule whose concepts have the same colours in its sentence and in its pictures."""

    book: Casebook
    rule: Rule

    @property
    def literals(self) -> Sequence[Literal]:
        """Those that can be shown."""
        return [literal for literal in self.rule.literals if not literal.negated]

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
        """Per example, the relevance of the rule's weakest concept."""
        relevances = [abs(self.book.relevance(name)) for name in self.colours]
        return np.min(relevances or [self.book.examples.margin], axis=0)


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
