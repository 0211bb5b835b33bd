"""The results, worst first, as a Markdown table and as a chart."""

import math
from html import escape
from pathlib import Path

from timing import Measurement, print_heading, print_row

from survey.case import Case, Timing

Results = dict[Case, dict[str, Timing]]  # by size


def largest(timings: dict[str, Timing]) -> Timing:
    return list(timings.values())[-1]


def worst_first(results: Results) -> list[Case]:
    """Furthest from the goal, unless the limit is nearer than that."""

    def room(case: Case) -> float:
        timing = largest(results[case])
        from_limit = timing.own / timing.limit
        return min(timing.goal / timing.speedup, from_limit) if timing.speedup else from_limit / 10

    return sorted(results, key=room, reverse=True)


def times(ratio: float) -> str:
    return f"{ratio:,.{1 if ratio < 10 else 0}f}x"


def against_peer(timing: Timing) -> str:
    return ("over " * timing.peer_gave_up + times(timing.speedup)) if timing.speedup else ""


def print_table(results: Results, sizes: list[str]) -> None:
    columns = [*(f"Faster, {size}" for size in sizes), "Time", "Of the limit", "Growth"]
    print_heading("Every feature, worst first", "Work", *columns)
    for case in worst_first(results):
        *smaller, last = results[case].values()
        print_row(
            case,
            *map(against_peer, results[case].values()),
            Measurement(last.own, 0),
            times(last.own / last.limit),
            times(last.own / smaller[-1].own) if smaller else "",
        )


def write_chart(results: Results, path: Path) -> None:
    """A dot for each case at its largest size, by its distances from peer and limit."""
    left, top, width, height = 60, 40, 620, 380
    colours = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000", "#888"]
    dots = {case: largest(timings) for case, timings in results.items()}
    interfaces = list(dict.fromkeys(case.interface for case in dots))

    def x_of(ratio: float) -> float:
        return left + width * min(max(math.log10(ratio) + 0.5, 0), 2.5) / 2.5

    def y_of(ratio: float) -> float:
        return top + height * (1 - min(max(math.log10(ratio), 0), 3) / 3)

    def text(x: float, y: float, words: str, more: str = 'text-anchor="middle"') -> str:
        return f'<text x="{x:.0f}" y="{y:.0f}" {more}>{escape(words)}</text>'

    parts = ['<rect width="100%" height="100%" fill="#fff"/>']
    for ratio in (1, 10, 100, 1000):
        parts.append(f'<path d="M{left} {y_of(ratio):.0f}h{width}" stroke="#ccc"/>')
        parts.append(text(left - 8, y_of(ratio) + 4, f"{ratio}x", 'text-anchor="end"'))
    for ratio in (1, 10, 100):
        parts.append(f'<path d="M{x_of(ratio):.0f} {top}v{height}" stroke="#ccc"/>')
        parts.append(text(x_of(ratio), top + height + 18, f"{ratio}x"))
    parts.append(text(left, top - 16, "Times as fast as the peer", ""))
    parts.append(text(left + width / 2, top + height + 40, "Times as long as the limit"))
    for index, interface in enumerate(interfaces):
        fill = f'fill="{colours[index % len(colours)]}"'
        parts.append(text(left + width + 20, top + 10 + 20 * index, f"● {interface}", fill))
        parts += [
            f'<circle cx="{x_of(dot.own / dot.limit):.0f}" cy="{y_of(dot.speedup):.0f}" r="4" '
            f'{fill} opacity=".7"><title>{escape(case.name)}</title></circle>'
            for case, dot in dots.items()
            if case.interface == interface and dot.speedup
        ]
    head = (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 820 470" '
        'font-family="sans-serif" font-size="13">'
    )
    path.write_text("\n".join([head, *parts, "</svg>\n"]))
