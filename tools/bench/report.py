"""Results as Markdown tables, as JSON and as an SVG chart."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from html import escape

from comparison import Figure, Outcome, Result


def number(value: float) -> str:
    """Three significant digits, such as 4.52 M."""
    rounded = float(f"{value:.3g}")
    scale, suffix = (1e6, " M") if rounded >= 1e6 else (1e3, " k") if rounded >= 1e3 else (1, "")
    return f"{rounded / scale:g}{suffix}"


def _cell(figure: Figure) -> str:
    spread = f" ±{figure.spread:.0%}" if len(figure.samples) > 1 else ""
    return number(figure.median) + spread


def _target(outcome: Outcome) -> str:
    row = outcome.row
    if row.at_most is None and row.target is None:
        return ""
    wanted = f"≤ {number(row.at_most)}" if row.at_most else f"{row.target:.3g}x"
    return wanted + {True: ", met", False: ", missed", None: ""}[outcome.is_met]


def table(result: Result) -> str:
    """Padded, so that it also reads well in a terminal."""
    contenders = result.comparison.contenders
    lines = [["Work", *(contender.name for contender in contenders), "Gain", "Target"]]
    for outcome in result.outcomes:
        cells = {figure.contender: _cell(figure) for figure in outcome.figures}
        lines.append([f"{outcome.row.label} ({outcome.row.unit})",
                      *(cells.get(one.name, "failed" if one in result.failed else "")
                        for one in contenders),
                      f"{number(outcome.gain)}x" if outcome.gain is not None else "",
                      _target(outcome)])
    widths = [max(map(len, column)) for column in zip(*lines)]
    lines.insert(1, ["-" * width for width in widths])
    rows = ("| " + " | ".join(map(str.ljust, line, widths)) + " |" for line in lines)
    return "\n".join([f"### {result.comparison.title}", "", *rows, ""])


def as_markdown(context: Mapping[str, str], results: Sequence[Result]) -> str:
    legend = (f"Measured by `{context['command']}` on {context['machine']}. Each figure is a "
              "median, ± half the range of its runs. The gain is the median ratio to the best "
              "peer over paired runs; above 1, ucshim is ahead.\n")
    return "\n".join([legend, *map(table, results)])


def as_json(context: Mapping[str, str], results: Sequence[Result]) -> str:
    def describe(outcome: Outcome) -> dict[str, object]:
        return {**vars(outcome.row), "gain": outcome.gain, "met": outcome.is_met,
                "figures": [{"contender": figure.contender, "role": figure.role,
                             "median": figure.median, "spread": figure.spread,
                             "samples": list(figure.samples.values())}
                            for figure in outcome.figures]}
    comparisons = [{"title": result.comparison.title,
                    "failed": [contender.name for contender in result.failed],
                    "rows": list(map(describe, result.outcomes))} for result in results]
    return json.dumps({**context, "comparisons": comparisons}, indent=1, ensure_ascii=False) + "\n"


def as_chart(result: Result) -> str:
    """One panel of bars for each row, on linear scales that start at zero."""
    left, top, panel, longest_bar, pitch = 160, 76, 166, 100, 24
    colours = {"ours": "#0969da", "peer": "#8c959f", "limit": "#d0d7de"}
    places = {contender.name: top + index * pitch
              for index, contender in enumerate(result.comparison.contenders)}
    width, height = left + panel * len(result.outcomes), top + pitch * len(places) + 8

    def text(x: float, y: float, words: str, style: str = "") -> str:
        return f'<text x="{x:.0f}" y="{y:.0f}"{style}>{escape(words)}</text>'

    bold, faint = ' font-weight="bold"', ' fill="#57606a" font-size="11"'
    parts = [f'<rect width="{width}" height="{height}" rx="6" fill="#fff"/>',
             text(12, 24, result.comparison.title, bold + ' font-size="15"'),
             *(text(12, y + 13, name) for name, y in places.items())]
    for index, outcome in enumerate(result.outcomes):
        x = left + index * panel
        better = "more" if outcome.is_rate else "less"
        parts += [text(x, top - 26, outcome.row.label, bold),
                  text(x, top - 10, f"{outcome.row.unit}, {better} is better", faint)]
        for figure in outcome.figures:
            y = places[figure.contender]
            length = longest_bar * figure.median / max(one.median for one in outcome.figures)
            parts += [f'<rect x="{x}" y="{y}" width="{length:.1f}" height="17" '
                      f'fill="{colours[figure.role]}"/>',
                      text(x + length + 4, y + 13, number(figure.median),
                           bold if figure.role == "ours" else "")]
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" '
                      'font-family="sans-serif" font-size="12" fill="#1f2328">',
                      *parts, "</svg>\n"])
