"""Each figure of a run."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import ClassVar

import matplotlib
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from corex.v1.crp_pb2 import ExamineResponse
from corex.v1.verbalization_pb2 import View
from corex.verbalization import verdicts
from corex.verbalization.casebook import Casebook
from corex.verbalization.figures.canvas import GAP, QUIET, STYLE, WIDTH, Canvas, chip, draw
from corex.verbalization.result import Document, document
from corex.verbalization.views.answers import Answer
from corex.verbalization.views.illustrator import Illustrator
from corex.verbalization.views.pictures import Picture
from corex.verbalization.views.sections import Sections
from corex.verbalization.views.stage import answer_for

FORMATS = ("png", "svg", "pdf")
LIGHT, DARK, INK = "#56b4e9", "#0072b2", "#1b1f24"
LINE = 0.28  # of a chart, in inches


class _Illustrator(Illustrator):
    text: ClassVar[type[str]] = str

    def chip(self, concept: str, label: str = "") -> str:
        return chip(concept, label or self.book.wording.label(concept))


class Plates:
    def __init__(self, book: Casebook) -> None:
        self.book, self.illustrator = book, _Illustrator(book)
        self.sections, self.wording = Sections(self.illustrator), self.illustrator.wording
        self.brief, self._asked = replace(self.wording, brief=True), list[Answer]()
        self.target, self.contrast = map(book.wording.side, (True, False))

    def ask(self, view: View, seen: ExamineResponse | None) -> None:
        """Add a figure for one image."""
        self._asked.append(answer_for(self.sections, view, seen))

    def files(self, format: str) -> dict[str, bytes]:
        files = {}
        with matplotlib.rc_context(STYLE):
            for name, fill in self._figures():
                fill(canvas := Canvas(self.illustrator.colour))
                files[f"{name}.{format}"] = canvas.saved(format)
        return files

    def _figures(self) -> Iterator[tuple[str, Callable[[Canvas], None]]]:
        sections = self.sections
        yield "summary", self._summary
        for number, (shortcut, pictures) in enumerate(sections.shortcuts, 1):
            yield f"shortcut-{number}", partial(self._shortcut, shortcut, pictures)
        for number in range(len(self.book.theory.rules)):
            if pictures := sections.examples_of(number):
                yield f"rule-{number + 1}", partial(self._rule, number, pictures)
            if any(picture.outlines for picture in pictures):
                yield f"rule-{number + 1}-heatmaps", partial(self._heatmaps, pictures)
        if sections.cards:
            yield "concepts", self._concepts
        yield "clusters", self._clusters
        kinds = {"disagreement": sections.explained_disagreements, "image": self._asked}
        for kind, answers in kinds.items():
            for number, answer in enumerate(answers, 1):
                yield f"{kind}-{number}", partial(self._why, answer)
        if sections.checks:
            yield "tests", self._tests
        if sections.maskings:
            yield "ablation", self._ablation

    def _summary(self, canvas: Canvas) -> None:
        book, fidelity = self.book, self.book.fidelity
        canvas.write(f"Why “{self.target}” and not “{self.contrast}”?", 14, weight="bold")
        for rule in book.theory.rules:
            canvas.write(self.wording.sentence(rule), 11)
        tiles = self.sections.tiles(self.sections.cards[:16])
        canvas.row([(crop, self.wording.short(card.concept)) for card, crop in tiles if crop], 8)
        canvas.write("How often the rules give the model's decision", weight="bold")
        interval = f"{fidelity.low:.1%} to {fidelity.high:.1%}"
        rows = {
            f"Held out: {fidelity.held_out:.1%} ({interval})": fidelity.held_out,
            f"Fit images: {fidelity.fit:.1%}": fidelity.fit,
            f"The commoner decision: {fidelity.majority:.1%}": fidelity.majority,
        }
        axes = _chart(canvas, 3, WIDTH - 3, len(rows))
        axes.barh(range(len(rows)), list(rows.values()), 0.6, color=[DARK, LIGHT, "#b8bfc6"])
        axes.plot([fidelity.low, fidelity.high], [0, 0], color=INK)
        axes.set_xlim(0, 1)
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        _label_rows(canvas, list(rows))
        if book.verification:
            shortcuts = len(book.verification.shortcuts) or "none"
            tested = verdicts.tally(document(book.verification))
            canvas.write(f"{tested} Stamps, borders and fixed marks found: {shortcuts}.".strip())

    def _shortcut(self, shortcut: Document, pictures: list[Picture], canvas: Canvas) -> None:
        canvas.write(f"Shortcut: {verdicts.suspects(shortcut)}", 12, weight="bold")
        canvas.write(shortcut["reason"])
        canvas.row([(picture, picture.caption) for picture in pictures], 3)

    def _rule(self, number: int, pictures: list[Picture], canvas: Canvas) -> None:
        canvas.write(self.wording.sentence(self.book.theory.rules[number]), 11)
        canvas.row([(picture, picture.caption) for picture in pictures], 3)

    def _heatmaps(self, pictures: list[Picture], canvas: Canvas) -> None:
        columns = 1 + max(len(picture.outlines) for picture in pictures)
        for picture in pictures:
            maps = [(image, outline.label) for outline, image in picture.heatmaps]
            canvas.row([(picture.image, picture.caption), *maps], max(columns, 4))

    def _concepts(self, canvas: Canvas) -> None:
        half, cards = WIDTH / 2, self.sections.cards
        side = half / 4 - GAP
        for start in range(0, len(cards), 2):
            top, bottom = canvas.top, canvas.top
            for left, card in zip((0, half + GAP), cards[start : start + 2], strict=False):
                canvas.top = top
                sides = ((True, self.target), (False, self.contrast))
                shares = ", ".join(f"{card.share(own):.0%} of {name}" for own, name in sides)
                canvas.write(
                    f"{self.illustrator.chip(card.concept)} in {shares}", 9, left, half - GAP
                )
                for column, crop in enumerate(card.crops.values()):
                    draw(canvas.axes(left + column * (side + GAP / 2), side, side), crop)
                bottom = min(bottom, canvas.top - side - GAP)
            canvas.top = bottom

    def _clusters(self, canvas: Canvas) -> None:
        for _, group in self.sections.clusters:
            rules = ", ".join(str(rule + 1) for rule in group.rules) or "none"
            canvas.write(
                f"Rules that hold: {rules}. Images: {group.size:,}, and the model says "
                f"“{self.target}” on {group.targets:,}."
            )
            items = [
                (self.sections.thumbnail(example), word)
                for word, examples in zip(("typical", "outlier"), group.extremes, strict=True)
                for example in examples[:3]
            ]
            canvas.row(items, 6)

    def _why(self, answer: Answer, canvas: Canvas) -> None:
        canvas.write(answer.explanation.text[0], 12, weight="bold")
        for own in answer.rules:
            sentence = self.brief.sentence(self.book.theory.rules[own.number])
            canvas.write(f"Rule {own.number + 1} {'holds' if own.holds else 'fails'}: {sentence}")
            for helps, reason in own.reasons:
                canvas.write(f"{'✓' if helps else '✗'} {reason}", 9)
        canvas.row([(own, own.caption) for own in (answer.picture, answer.neighbour) if own], 2)
        if answer.neighbour:
            other = self.book.wording.side(not answer.explanation.explainer)
            canvas.write(
                f"Right: the most similar image where the rules say “{other}”.", 9, color=QUIET
            )

    def _tests(self, canvas: Canvas) -> None:
        checks = self.sections.checks
        canvas.write("Is each a real reason? Its effect on edited images", 12, weight="bold")
        axes = _chart(canvas, 4.5, WIDTH - 4.5, len(checks))
        for row, check in enumerate(checks):
            if check["interval"]:
                axes.plot(check["interval"], [row, row], color=INK)
                axes.plot(check["effect"], row, "o", color=DARK)
        axes.axvline(0, color=INK, linewidth=1)
        axes.set_xlabel("Share of the mean margin, with its 95% interval", size=8)
        claims = (self.wording.claim(x["relation"], x["concepts"], x["negated"]) for x in checks)
        _label_rows(
            canvas, [f"{x['verdict']}: {own}" for x, own in zip(checks, claims, strict=True)]
        )

    def _ablation(self, canvas: Canvas) -> None:
        maskings, width = self.sections.maskings, (WIDTH - 3) / 2
        canvas.write(
            "Does the model need the rules' concepts? With these masked:", 12, weight="bold"
        )
        panels = {"Share of the margin that is lost": [(x.loss, x.loss_range) for x in maskings]}
        if maskings[0].f1 is not None:
            panels[f"F1 for “{self.target}”"] = [(x.f1 or 0, x.f1_range) for x in maskings]
        for column, (title, bars) in enumerate(panels.items()):
            axes = _chart(canvas, 2.7 + column * (width + 0.3), width, len(bars))
            colours = [*[LIGHT] * (len(bars) - 1), DARK]
            drawn = axes.barh(range(len(bars)), [value for value, _ in bars], 0.6, color=colours)
            axes.bar_label(drawn, fmt="{:z.2f}", padding=8, size=8)
            for row, (_, spread) in enumerate(bars):
                axes.plot(spread or [], [row, row] if spread else [], color=INK)
            longest = max(1, *(value for value, _ in bars))
            axes.set_xlim(right=longest)
            axes.set_xticks([x for x in axes.get_xticks() if x <= longest + 1e-9])
            axes.set_xlim(right=1.2 * longest)  # for the labels
            axes.set_xlabel(title, size=8)
        _label_rows(canvas, [own.label for own in maskings])


def _chart(canvas: Canvas, left: float, width: float, rows: int) -> Axes:
    axes = canvas.axes(left, width, rows * LINE)
    axes.set(ylim=(rows - 0.5, -0.5), yticks=[])
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.tick_params(labelsize=8)
    return axes


def _label_rows(canvas: Canvas, labels: Sequence[str]) -> None:
    top = canvas.top
    for row, label in enumerate(labels):
        canvas.top = top - row * LINE - 0.03
        canvas.write(label, 9)
    canvas.top = top - len(labels) * LINE - 0.35
