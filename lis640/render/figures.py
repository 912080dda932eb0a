"""A question's figure as a picture, for notebooks and PDFs."""

import io
from collections.abc import Sequence
from typing import Literal

from lis640_grader.questions import Plot

# Lines and points differ in more than colour, since exams are printed in black and white.
_DASHES = ("-", "--", ":", "-.")
_MARKERS = "os^xD+"


def figure_bytes(plots: Sequence[Plot], format: Literal["png", "svg"]) -> bytes:
    """The same bytes for the same plots. Leaves pyplot and its open figures alone."""
    import matplotlib
    from matplotlib.figure import Figure

    settings = {"svg.hashsalt": "lis640", "font.size": 9, "text.parse_math": False}
    with matplotlib.rc_context(settings):  # type: ignore[arg-type]
        figure = Figure(figsize=(3.8 * len(plots), 2.7), layout="constrained")
        for plot, axes in zip(plots, figure.subplots(1, len(plots), squeeze=False)[0], strict=True):
            for at, series in enumerate(plot.series):
                looks = _DASHES if series.style == "line" else _MARKERS
                axes.plot(series.x, series.y, looks[at % len(looks)], label=series.label)
            axes.set(title=plot.title, xlabel=plot.x_label, ylabel=plot.y_label)
            axes.grid(alpha=0.3)
            if any(series.label for series in plot.series):
                axes.legend()
        picture = io.BytesIO()
        figure.savefig(picture, format=format, dpi=130, metadata={"Date": None})
    return picture.getvalue()
