"""A question's figure as a call of `plots` in plots.typ."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from lis640.render.typst_markup import literal
from lis640_grader.questions import Plot

MARGIN, MOST_TICKS = 0.05, 7


@dataclass(frozen=True)
class _Axis:
    low: float
    high: float

    def share(self, value: float) -> str:
        return f"{(value - self.low) / (self.high - self.low):.4f}"

    def ticks(self) -> str:
        least = (self.high - self.low) / MOST_TICKS
        power = 10 ** math.floor(math.log10(least))
        step = next(size * power for size in (1, 2, 5, 10) if size * power >= least)
        values = [n * step for n in range(math.ceil(self.low / step), int(self.high // step) + 1)]
        labels = (f"{value:.10g}".replace("-", "−") for value in values)
        return _array([f'({self.share(v)}, "{t}")' for v, t in zip(values, labels, strict=True)])


def figure(plots: Sequence[Plot]) -> str:
    return f"#plots({', '.join(map(_plot, plots))})" if plots else ""


def _plot(plot: Plot) -> str:
    points = [
        [(x, y) for x, y in zip(series.x, series.y, strict=True) if math.isfinite(x + y)]
        for series in plot.series
    ]
    across, up = (_axis([point[at] for own in points for point in own]) for at in (0, 1))
    drawn = [
        f'({literal(series.label)}, "{series.style}", '
        f"{_array([f'({across.share(x)},{up.share(y)})' for x, y in own])})"
        for series, own in zip(plot.series, points, strict=True)
    ]
    labels = ", ".join(map(literal, [plot.title, plot.x_label, plot.y_label]))
    return f"plot({labels}, {across.ticks()}, {up.ticks()}, {_array(drawn)})"


def _axis(values: list[float]) -> _Axis:
    low, high = min(values, default=0), max(values, default=1)
    margin = MARGIN * (high - low) or max(1, abs(low))
    return _Axis(low - margin, high + margin)


def _array(items: list[str]) -> str:
    return f"({''.join(f'{item},' for item in items)})"
