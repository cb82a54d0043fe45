"""Results as Markdown tables, as JSON and as an SVG chart."""

from __future__ import annotations

import json
import math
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


def as_chart(results: Sequence[Result]) -> str:
    """A bar for each row's gain, on a logarithmic scale, so that a loss looks as large as a win."""
    rows = [(f"{result.comparison.title.split(':')[0]}: {outcome.row.label}", outcome.gain)
            for result in results for outcome in result.outcomes
            if outcome.row.target and outcome.gain]
    axis, top, pitch, per_doubling = 470, 40, 15, 55
    width, height = axis + 5 * per_doubling, top + pitch * len(rows) + 8

    def text(x: float, y: float, words: str, style: str = "") -> str:
        return f'<text x="{x:.0f}" y="{y:.0f}"{style}>{escape(words)}</text>'

    parts = [f'<rect width="{width}" height="{height}" rx="6" fill="#fff"/>',
             text(12, 22, "Gain over the best peer; to the right, ucshim is ahead",
                  ' font-weight="bold" font-size="14"')]
    for index, (label, gain) in enumerate(rows):
        y, length = top + index * pitch, per_doubling * max(-2, min(math.log2(gain), 4.3))
        parts += [text(12, y + 10, label),
                  f'<rect x="{axis + min(length, 0):.1f}" y="{y}" width="{abs(length):.1f}" '
                  f'height="12" fill="{"#0969da" if gain >= 1 else "#cf222e"}"/>',
                  text(axis + max(length, 0) + 4, y + 10, f"{gain:.2f}x")]
    parts.append(f'<path d="M{axis} {top - 4}V{height - 6}" stroke="#57606a"/>')
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" '
                      'font-family="sans-serif" font-size="11" fill="#1f2328">',
                      *parts, "</svg>\n"])
