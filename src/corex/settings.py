"""A job's settings: their defaults, their limits, and the messages that carry them."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from corex.concepts import MAX_CONCEPTS, concept_channel, concept_name
from corex.errors import InputError
from corex.induction.learners import LEARNERS
from corex.relations.definitions import PRESENCE, RELATIONS, SETS, relations_in
from corex.v1.crp_pb2 import ConceptSettings
from corex.v1.gateway_pb2 import ExplainOptions
from corex.v1.induction_pb2 import LearnerSettings, SplitSettings
from corex.v1.job_pb2 import JobSettings
from corex.v1.relations_pb2 import RelationSettings
from corex.v1.theory_pb2 import SIGN_ANY, SIGN_NEG, SIGN_POS, Theory

CONCEPTS = 25
HOLDOUT = 0.3
MAX_LITERALS = 256
_OPTION_OF_FIELD = {"count": "concepts", "sets": "relations", "time_limit_seconds": "time_limit"}


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The options of `corex explain` that do not describe the model. See docs/cli.md."""

    layer: str | Sequence[str] | None = None
    concepts: int | None = None
    quantile: float | None = None
    regions: str = "exact"
    engine: str = "native"
    composite: str = "epsilon_plus_flat"
    relations: str | Iterable[str] = SETS
    close_range: float = 0.1
    center_radius: float = 0.05
    learner: str = "native"
    max_literals: int = 16
    time_limit: float = 60.0
    forbid: str | Iterable[str] = ()
    holdout: float = HOLDOUT
    groups: str | None = None
    seed: int = 0

    @classmethod
    def given(cls, options: Mapping[str, Any]) -> "Settings":
        """None stands for the default."""
        return cls(**{name: value for name, value in options.items() if value is not None})

    def message(self) -> JobSettings:
        """Checked as far as it can be without the model, whose fields are left empty."""
        return JobSettings(
            concepts=self._concepts(),
            relations=self._relations(),
            split=split_settings(self.holdout, self.groups, self.seed),
            learner=self._learner(),
        )

    def _concepts(self) -> ConceptSettings:
        _check_choice("regions", self.regions, ("exact", "fast"))
        _check_choice("engine", self.engine, ("native", "zennit-crp"))
        if self.regions == "fast" and self.engine != "native":
            raise InputError("Only the native engine has fast regions. Use --regions exact.")
        layers = [self.layer] if isinstance(self.layer, str) else self.layer or []
        if len(layers) > 1:
            raise InputError("A run explains one layer. Give --layer once.")
        settings = ConceptSettings(
            layer="".join(layers),
            regions=self.regions,
            engine=self.engine,
            composite=self.composite,
        )
        if self.quantile is None:
            count = CONCEPTS if self.concepts is None else self.concepts
            settings.count = _whole("concepts", count, 1, MAX_CONCEPTS)
        elif self.concepts is None:
            settings.quantile = _share("quantile", self.quantile)
        else:
            raise InputError("--concepts and --quantile both choose the concepts. Give only one.")
        return settings

    def _relations(self) -> RelationSettings:
        chosen = _names(self.relations)
        for name in chosen:
            _check_choice("relations", name, (*SETS, "all", "none"))
        return RelationSettings(
            sets=[name for name in SETS if name in chosen or "all" in chosen],
            close_range=_share("close-range", self.close_range),
            center_radius=_share("center-radius", self.center_radius),
        )

    def _learner(self) -> LearnerSettings:
        _check_choice("learner", self.learner, tuple(LEARNERS))
        if not self.time_limit > 0:
            raise InputError(f"--time-limit is {self.time_limit}. Give seconds above 0.")
        return LearnerSettings(
            learner=self.learner,
            max_literals=_whole("max-literals", self.max_literals, 1, MAX_LITERALS),
            time_limit_seconds=min(self.time_limit, 1e9),  # JSON has no infinity
            forbid=sorted({_forbidden(name) for name in _names(self.forbid)}),
        )


def options_in(settings: JobSettings) -> dict[str, Any]:
    """The reverse of `Settings.message`, without the fields that are empty."""
    options: dict[str, Any] = {"relations": ["none"]} if settings.HasField("relations") else {}
    for part in (settings.concepts, settings.relations, settings.split, settings.learner):
        for field, value in part.ListFields():
            options[_OPTION_OF_FIELD.get(field.name, field.name)] = value
    return options


def explain_options(options: Mapping[str, Any]) -> ExplainOptions:
    """Checked, and with only those that are given."""
    checked = options_in(Settings.given(options).message())
    return ExplainOptions(**{k: v for k, v in checked.items() if options.get(k) is not None})


def check_theory(theory: Theory, sets: Collection[str] = SETS) -> None:
    """For one that no learner wrote."""
    arity = {PRESENCE: 1} | dict.fromkeys(relations_in(sets), 2)
    for number, rule in enumerate(theory.rules, 1):
        if not rule.literals or not all(
            arity.get(literal.relation) == len(literal.concepts) == len(literal.signs)
            and None not in map(concept_channel, literal.concepts)
            and {SIGN_ANY, SIGN_NEG, SIGN_POS}.issuperset(literal.signs)
            for literal in rule.literals
        ):
            raise InputError(f"The rule {number} does not fit the concepts, signs and relations.")


def check_one_holdout(share: float | None, folder: object) -> None:
    if share is not None and folder is not None:
        raise InputError("--holdout and --holdout-images both choose what is held out. Give one.")


def split_settings(holdout: float, groups: str | None, seed: int) -> SplitSettings:
    try:
        re.compile(groups or "")
    except (re.error, OverflowError, RecursionError) as error:
        raise InputError(f"--groups {groups!r} is no regular expression ({error}).") from error
    return SplitSettings(
        holdout=_share("holdout", holdout), groups=groups, seed=_whole("seed", seed, 0, 2**32 - 1)
    )


def _names(given: str | Iterable[str]) -> list[str]:
    texts = [given] if isinstance(given, str) else given
    return [name for text in texts for name in str(text).replace(",", " ").split()]


def _forbidden(name: str) -> str:
    if (channel := concept_channel(name)) is not None:
        return concept_name(channel)
    if name != PRESENCE and name not in RELATIONS:
        raise InputError(
            f"--forbid {name!r} is neither a concept, such as c30, nor a relation: "
            f"{PRESENCE}, {', '.join(RELATIONS)}."
        )
    return name


def _check_choice(option: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise InputError(f"--{option} {value!r} is unknown. Give one of {', '.join(choices)}.")


def _whole(option: str, value: int, low: int, high: int) -> int:
    if not low <= value <= high or value != int(value):
        raise InputError(f"--{option} is {value}. Give a whole number from {low} to {high}.")
    return int(value)


def _share(option: str, value: float) -> float:
    if not 0 < value < 1:
        raise InputError(f"--{option} is {value}. Give a share above 0 and below 1.")
    return value
