"""A job's settings: their defaults, their limits, and the messages that carry them."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from corex.concepts import MAX_CONCEPTS, concepts_masked, is_concept, parse_concept
from corex.errors import InputError, summary
from corex.induction.constraints import Constraint, Constraints, parse_constraints
from corex.induction.learners import learner_named
from corex.induction.theories import is_weighted
from corex.paths import PathLike
from corex.relations.counting import COUNTING
from corex.relations.definitions import PRESENCE, RELATIONS, SETS, Words, relations_in
from corex.relations.domain import MAX_PROGRAM_BYTES, check_program
from corex.v1.common_pb2 import Mask
from corex.v1.crp_pb2 import ConceptSettings
from corex.v1.gateway_pb2 import ExplainOptions, Relearning
from corex.v1.induction_pb2 import LearnerSettings, SplitSettings
from corex.v1.job_pb2 import JobSettings
from corex.v1.relations_pb2 import Domain, RelationSettings
from corex.v1.theory_pb2 import SIGN_ANY, SIGN_NEG, SIGN_POS, Rule, Theory
from corex.v1.verification_pb2 import VerifySettings

CONCEPTS = 25
HOLDOUT = 0.3
MAX_LITERALS = 256
MAX_LAYERS = 8
MAX_REQUIRED = 8
MIN_SAMPLE, MAX_SAMPLE = 5, 256
_FIELDS_ON_IMAGES = {"relation", "concepts", "signs", "negated", "count", "absent"}
_OPTION_OF_FIELD = {
    "layers": "layer",
    "count": "concepts",
    "sets": "relations",
    "time_limit_seconds": "time_limit",
}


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
    tolerance: float | None = None
    time_limit: float | None = None
    forbid: str | Iterable[str] = ()
    require: str | Iterable[str] = ()
    mask: str | Iterable[str] = ()
    domain: str | None = None  # the text of a Prolog program
    verify: str = "all"
    sample: int = 16
    language: str = "en"
    holdout: float = HOLDOUT
    groups: str | None = None
    seed: int = 0

    @classmethod
    def given(cls, options: Mapping[str, Any]) -> Settings:
        """From a library call, in which None stands for the default, and `domain` names a file."""
        stated = {name: value for name, value in options.items() if value is not None}
        if "domain" in stated:
            stated["domain"] = _read_domain(stated["domain"])
        return cls(**stated)

    def message(self) -> JobSettings:
        """Checked as far as it can be without the model, whose fields are left empty."""
        check_choice("language", self.language, Words._fields)
        check_choice("verify", self.verify, ("all", "relations", "none"))
        if self.domain is not None:
            check_program(self.domain)
        return JobSettings(
            concepts=self._concepts(),
            relations=self._relations(),
            split=split_settings(self.holdout, self.groups, self.seed),
            learner=self._learner(),
            masks=self._masks(),
            domain=None if self.domain is None else Domain(program=self.domain),
            language=self.language,
            verification=VerifySettings(
                verify=self.verify, sample=whole("sample", self.sample, MIN_SAMPLE, MAX_SAMPLE)
            ),
        )

    def _concepts(self) -> ConceptSettings:
        check_choice("regions", self.regions, ("exact", "fast"))
        check_choice("engine", self.engine, ("native", "zennit-crp"))
        if self.regions == "fast" and self.engine != "native":
            raise InputError("Only the native engine has fast regions. Use --regions exact.")
        given = [self.layer] if isinstance(self.layer, str) else self.layer or []
        layers = list(dict.fromkeys(filter(None, given)))
        if len(layers) > MAX_LAYERS:
            raise InputError(f"A run explains at most {MAX_LAYERS} layers. Give fewer.")
        settings = ConceptSettings(
            layers=layers,
            regions=self.regions,
            engine=self.engine,
            composite=self.composite,
        )
        if self.quantile is None:
            count = CONCEPTS if self.concepts is None else self.concepts
            settings.count = whole("concepts", count, 1, MAX_CONCEPTS // max(len(layers), 1))
        elif self.concepts is None:
            settings.quantile = _share("quantile", self.quantile)
        else:
            raise InputError("--concepts and --quantile both choose the concepts. Give only one.")
        return settings

    def _relations(self) -> RelationSettings:
        chosen = listed(self.relations)
        for name in chosen:
            check_choice("relations", name, (*SETS, "all", "none"))
        return RelationSettings(
            sets=[name for name in SETS if name in chosen or "all" in chosen],
            close_range=_share("close-range", self.close_range),
            center_radius=_share("center-radius", self.center_radius),
        )

    def _learner(self) -> LearnerSettings:
        default_seconds = learner_named(self.learner).seconds
        seconds = default_seconds if self.time_limit is None else self.time_limit
        if not seconds > 0:
            raise InputError(f"--time-limit is {seconds}. Give seconds above 0.")
        settings = LearnerSettings(
            learner=self.learner,
            max_literals=whole("max-literals", self.max_literals, 1, MAX_LITERALS),
            time_limit_seconds=min(seconds, 1e9),  # JSON has no infinity
            forbid=sorted(set(map(str, parse_constraints(self.forbid)))),
            require=sorted(set(map(str, parse_constraints(self.require)))),
            tolerance=self.tolerance,
        )
        if not 0 <= settings.tolerance < 1:
            raise InputError(f"--tolerance is {self.tolerance}. Give a share from 0 to below 1.")
        if self.learner != "native" and (
            self.tolerance is not None or COUNTING in settings.require
        ):
            raise InputError(
                f"Only the native learner takes --tolerance and --require {COUNTING}. "
                "Leave that out, or use --learner native."
            )
        if len(settings.require) > MAX_REQUIRED:
            raise InputError(f"At most {MAX_REQUIRED} things can be required. Drop some.")
        return settings

    def _masks(self) -> list[Mask]:
        channels: dict[str, set[int]] = {}
        for name in listed(self.mask):
            if not (parsed := parse_concept(name)):
                raise InputError(f"--mask {name!r} is no concept. Write c30, or LAYER:c30.")
            channels.setdefault(parsed[0], set()).add(parsed[1])
        return [Mask(layer=layer, channels=sorted(own)) for layer, own in sorted(channels.items())]


def relearning(
    forbid: str | Iterable[str] = (),
    require: str | Iterable[str] = (),
    allow: str | Iterable[str] = (),
    mask: str | Iterable[str] = (),
    **options: Any,
) -> Relearning:
    """From a library call."""
    if unknown := options.keys() - Relearning.DESCRIPTOR.fields_by_name.keys():
        raise TypeError(f"Learning again has no option {min(unknown)!r}.")
    checked = explain_options(options)
    return Relearning(
        forbid=map(str, parse_constraints(forbid)),
        require=map(str, parse_constraints(require)),
        allow=map(str, parse_constraints(allow)),
        mask=listed(mask),
        **{field.name: value for field, value in checked.ListFields()},
    )


def _read_domain(file: PathLike) -> str:
    try:
        with Path(file).open(encoding="utf-8-sig") as stream:
            return stream.read(MAX_PROGRAM_BYTES + 1)  # enough to refuse it
    except (OSError, UnicodeError) as error:
        raise InputError(
            f"The domain theory cannot be read ({summary(error)}). Give a Prolog file in UTF-8."
        ) from error


def options_in(settings: JobSettings) -> dict[str, Any]:
    """The reverse of `Settings.message`, without the fields that are empty."""
    options: dict[str, Any] = {"relations": ["none"]} if settings.HasField("relations") else {}
    for part in ("concepts", "relations", "split", "learner", "verification"):
        for field, value in getattr(settings, part).ListFields():
            options[_OPTION_OF_FIELD.get(field.name, field.name)] = value
    others = {
        "mask": concepts_masked(settings.masks),
        "domain": settings.domain.program,
        "language": settings.language,
    }
    return options | {name: value for name, value in others.items() if value}


def explain_options(options: Mapping[str, Any]) -> ExplainOptions:
    """Checked, and with only those that are given."""
    checked = options_in(Settings.given(options).message())
    return ExplainOptions(**{k: v for k, v in checked.items() if options.get(k) is not None})


def arities(sets: Collection[str], domain: Domain) -> dict[str, int]:
    """Each relation that a job's facts state, and how many concepts it takes."""
    own = {predicate.name: predicate.concepts for predicate in domain.predicates}
    return {PRESENCE: 1} | dict.fromkeys(relations_in(sets), 2) | own


def check_constraints(learner: LearnerSettings, stated: Mapping[str, int]) -> None:
    """A relation that is not stated can still be forbidden."""
    constraints = Constraints.of(learner)
    for constraint in constraints.forbidden:
        _check_relation(constraint, dict.fromkeys(RELATIONS, 2) | dict(stated))
    for constraint in constraints.required:
        _check_relation(constraint, stated)
    constraints.check_consistent()


def check_theory(theory: Theory, stated: Mapping[str, int]) -> None:
    """For one that no learner wrote."""
    for number, rule in enumerate(theory.rules, 1):
        if fault := _fault(rule, stated):
            raise InputError(f"The rule {number} does not fit: {fault}.")
        if rule.HasField("weight") != is_weighted(theory) or not 0 <= rule.weight <= 1:
            raise InputError(
                f"The rule {number} does not fit the theory's weights. Give each rule a weight "
                "from 0 to 1 and the theory such a leak, or give neither."
            )
    if not 0 <= theory.leak <= 1:
        raise InputError(f"The leak {theory.leak} does not fit the weights. Give one from 0 to 1.")


def _fault(rule: Rule, stated: Mapping[str, int]) -> str:
    for literal in rule.literals:
        if foreign := {field.name for field, _ in literal.ListFields()} - _FIELDS_ON_IMAGES:
            return f"only a literal on a table takes {min(foreign)!r}"
        if literal.relation == COUNTING:
            size = len(literal.concepts)
            aligned = len(literal.signs) == size and len(literal.absent) in (0, size)
            if not (aligned and 1 <= literal.count <= size):
                return f"{COUNTING} takes a sign for each concept, and a count from 1 to as many"
        elif literal.HasField("count") or literal.absent:
            return f"only {COUNTING} takes a count and absences"
        elif (arity := stated.get(literal.relation)) is None:
            return f"{literal.relation!r} is none of the relations {', '.join(stated)}"
        elif not arity == len(literal.concepts) == len(literal.signs):
            return f"{literal.relation} takes {arity} concepts, and a sign for each"
        if wrong := [name for name in literal.concepts if not is_concept(name)]:
            return f"{wrong[0]!r} is no concept, such as c30"
        if not {SIGN_ANY, SIGN_NEG, SIGN_POS}.issuperset(literal.signs):
            return "a sign is not pos, neg or any"
    return "" if rule.literals else "it has no literal"


def check_one_holdout(share: float | None, folder: object) -> None:
    if share is not None and folder is not None:
        raise InputError("--holdout and --holdout-images both choose what is held out. Give one.")


def split_settings(holdout: float, groups: str | None, seed: int) -> SplitSettings:
    try:
        re.compile(groups or "")
    except (re.error, OverflowError, RecursionError) as error:
        raise InputError(f"--groups {groups!r} is no regular expression ({error}).") from error
    return SplitSettings(
        holdout=_share("holdout", holdout), groups=groups, seed=whole("seed", seed, 0, 2**32 - 1)
    )


def listed(given: str | Iterable[str]) -> list[str]:
    """Each text may hold several names, between commas or spaces."""
    texts = [given] if isinstance(given, str) else given
    return [name for text in texts for name in str(text).replace(",", " ").split()]


def _check_relation(constraint: Constraint, stated: Mapping[str, int]) -> None:
    if constraint == Constraint(COUNTING):
        return
    if constraint.relation and constraint.relation not in stated:
        raise InputError(
            f"{constraint.relation!r} is neither a concept, such as c30, nor one of this run's "
            f"relations: {', '.join(stated)}."
        )
    if constraint.literal and len(constraint.arguments) != stated[constraint.relation]:
        raise InputError(
            f"The constraint {constraint} needs {stated[constraint.relation]} concepts. Correct it."
        )


def check_choice(option: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise InputError(f"--{option} {value!r} is unknown. Give one of {', '.join(choices)}.")


def whole(option: str, value: int, low: int, high: int) -> int:
    if not low <= value <= high or value != int(value):
        raise InputError(f"--{option} is {value}. Give a whole number from {low} to {high}.")
    return int(value)


def _share(option: str, value: float) -> float:
    if not 0 < value < 1:
        raise InputError(f"--{option} is {value}. Give a share above 0 and below 1.")
    return value
