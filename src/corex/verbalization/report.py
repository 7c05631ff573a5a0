"""report.html: each rule on three of its images, and each of its concepts."""

from collections.abc import Sequence
from functools import cache, lru_cache

import jinja2
import numpy as np
import shapely
from markupsafe import Markup

from corex.concepts import Concepts, concept_channel
from corex.images.frames import load_frames
from corex.induction.examples import Outcomes
from corex.store import Store
from corex.v1.theory_pb2 import Literal, Rule
from corex.v1.verbalization_pb2 import VerbalizeRequest
from corex.verbalization.pictures import Picture, picture
from corex.verbalization.result import Document
from corex.verbalization.sentences import input_words, sentence
from corex.watcher import advance

PICTURES = 3
MAX_LISTED = 50
# Okabe and Ito's colours, which stay apart under colour blindness, the lightest first.
COLOURS = ("#56b4e9", "#e69f00", "#f0e442", "#cc79a7", "#2fc79b", "#ff7f45", "#ffffff", "#8fa8ff")


class Sightings:
    """Where the theory's concepts are, in every example."""

    def __init__(self, request: VerbalizeRequest, outcomes: Outcomes, store: Store) -> None:
        self.examples = examples = outcomes.examples
        literals = [literal for rule in request.theory.rules for literal in rule.literals]
        names = dict.fromkeys(name for literal in literals for name in literal.concepts)
        self.relevance = {name: np.zeros(len(examples.path)) for name in names}
        self.regions = {name: np.full(len(examples.path), shapely.MultiPolygon()) for name in names}
        self.counts = {"found": 0, "without_region": 0}
        for shard, artifact in enumerate(request.concepts):
            advance()
            concepts = Concepts.load(store, artifact)
            self.counts["found"] += len(concepts.regions)
            self.counts["without_region"] += int(shapely.is_empty(concepts.regions).sum())
            own = np.flatnonzero(examples.shard == shard)
            for name in names:
                entries = np.flatnonzero(concepts.channel == concept_channel(name))
                example, entry = np.nonzero(examples.row[own, None] == concepts.frame[entries])
                self.relevance[name][own[example]] = concepts.relevance[entries[entry]]
                self.regions[name][own[example]] = concepts.regions[entries[entry]]
        self._frames = lru_cache(32)(lambda shard: load_frames(store, request.job.shards[shard]))

    def pictures(
        self, ranked: np.ndarray, names: Sequence[str], literals: Sequence[Literal] = ()
    ) -> list[Picture]:
        """The first of the `ranked` examples that differ and that have the regions to show."""
        missing = sum((shapely.is_empty(self.regions[name][ranked]) for name in names), 0 * ranked)
        ranked = ranked[np.argsort(missing, kind="stable")]
        frames = np.stack([self.examples.shard[ranked], self.examples.row[ranked]])
        firsts = np.sort(np.unique(frames, axis=1, return_index=True)[1])
        return [
            picture(
                self.examples.path[index],
                self._frames(self.examples.shard[index])[self.examples.row[index]],
                {name: self.regions[name][index] for name in names},
                literals,
            )
            for index in ranked[firsts[:PICTURES]]
        ]


def render_report(
    request: VerbalizeRequest, result: Document, outcomes: Outcomes, sightings: Sightings
) -> str:
    rules = [
        _rule_view(rule, number, request, outcomes, sightings) | described
        for number, (rule, described) in enumerate(
            zip(request.theory.rules, result["rules"], strict=True)
        )
    ]
    concepts = [
        {
            "name": name,
            "positive": int((relevance > 0).sum()),
            "negative": int((relevance < 0).sum()),
            "pictures": sightings.pictures(_ranked(relevance != 0, abs(relevance)), [name]),
        }
        for name, relevance in sightings.relevance.items()
    ]
    return _template().render(
        result=result,
        settings=request.job.settings,
        input=input_words(request.job.settings.preprocessing),
        rules=rules,
        concepts=concepts,
        held_out=int(outcomes.examples.held_out.sum()),
        disagreements=[image for image in result["images"] if image["model"] != image["explainer"]],
        max_listed=MAX_LISTED,
        plain_colour=COLOURS[0],
    )


def _rule_view(
    rule: Rule, number: int, request: VerbalizeRequest, outcomes: Outcomes, sightings: Sightings
) -> Document:
    shown = [literal for literal in rule.literals if not literal.negated]
    names = list(dict.fromkeys(name for literal in shown for name in literal.concepts))
    colours = {name: COLOURS[index % len(COLOURS)] for index, name in enumerate(names)}

    def chip(name: str) -> str:
        style = Markup(' style="background:{}"').format(colours[name]) if name in colours else ""
        return Markup('<a class="concept" href="#{0}"{1}>{0}</a>').format(name, style)

    # First the images that the model agrees on, and of those the ones that need this very rule.
    examples = outcomes.examples
    strength = np.min([abs(sightings.relevance[n]) for n in names] or [examples.margin], axis=0)
    alone = outcomes.fired.sum(axis=1) == 1
    ranked = _ranked(outcomes.fired[:, number], strength, alone, examples.decided)
    return {
        "sentence": sentence(rule, request.job.settings.decision, chip, Markup),
        "colours": colours,
        "pictures": sightings.pictures(ranked, names, shown),
    }


def _ranked(among: np.ndarray, *keys: np.ndarray) -> np.ndarray:
    """Those examples, from the highest key down. The last key counts most."""
    order = np.lexsort(keys)[::-1]
    return order[among[order]]


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("corex.verbalization"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["percent"] = "{:.1%}".format
    return environment.get_template("report.html")
