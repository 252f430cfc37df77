"""Figures as lines of text, and as the table and the chart of docs/performance.md."""

import html
import math
import os
import platform
import re
from pathlib import Path

from .figures import Figure, Setup, require

PAGE = Path("docs/performance.md")
CHART = Path("docs/performance.svg")
HEADINGS = ["work", "reckon", "beside", "ratio", "target", "holds"]
WIDTHS = [36, 12, 30, 8, 9, 0]


def _number(amount: float) -> str:
    """To three significant figures."""
    return f"{float(f'{amount:.3g}'):,.10g}"


def cells(figure: Figure) -> list[str]:
    target, margin = figure.target, figure.margin
    return [
        figure.work,
        _number(figure.ours) + figure.unit,
        f"{figure.peer_name}: {_number(figure.peer)}{figure.unit}",
        _number(figure.ratio),
        f"{target.side} {_number(target.bound)}" if target else "",
        "" if margin is None else "yes" if margin >= 1 else "no",
    ]


def line(texts: list[str]) -> str:
    return " ".join(text.ljust(width) for text, width in zip(texts, WIDTHS, strict=True)).rstrip()


def describe_run(setup: Setup) -> str:
    """Call it before measuring, for the load that is not the benchmark's own."""
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    gigabytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE") / 2**30
    return (
        f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else platform.machine()}, {gigabytes:.0f} GB, "
        f"{platform.freedesktop_os_release()['PRETTY_NAME']}; load average {os.getloadavg()[0]:.1f} before the run; "
        f"`--scale {setup.scale:g} --repetitions {setup.repetitions}`."
    )


def _chart(figures: list[Figure]) -> str:
    """A bar for each target: how far it is beaten or missed, on a logarithmic scale."""
    bars = [(figure, figure.margin) for figure in figures if figure.margin is not None]
    top, step, origin, doubling = 52, 22, 560, 56
    bottom = top + step * len(bars)

    def x_of(margin: float) -> float:
        return origin + doubling * min(max(math.log2(margin), -3), 4)

    def text(x: float, y: float, anchor: str, words: str) -> str:
        return f'<text x="{x:.0f}" y="{y}" text-anchor="{anchor}">{html.escape(words)}</text>'

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 850 {bottom + 10}" font-family="sans-serif" '
        'font-size="13" fill="#222">',
        '<rect width="100%" height="100%" fill="#fff"/>',
        text(origin, 18, "middle", "times better than the target"),
    ]
    for tick in 0.25, 0.5, 1, 2, 4, 8, 16:
        parts.append(f'<path d="M{x_of(tick):.0f} {top - 6}V{bottom}" stroke="{"#222" if tick == 1 else "#ddd"}"/>')
        parts.append(text(x_of(tick), top - 12, "middle", f"{tick:g}"))
    for index, (figure, margin) in enumerate(bars):
        y, (left, right) = top + step * index, sorted([origin, x_of(margin)])
        colour = "#2b7bba" if margin >= 1 else "#d9730d"
        parts.append(text(380, y + 12, "end", f"{figure.work}, beside {figure.peer_name}"))
        parts.append(f'<rect x="{left:.0f}" y="{y}" width="{right - left:.0f}" height="15" fill="{colour}"/>')
        parts.append(text(right + 5, y + 12, "start", _number(margin)))
    return "\n".join([*parts, "</svg>\n"])


def write_page(figures: list[Figure], run: str) -> None:
    rows = [HEADINGS, ["---"] * len(HEADINGS), *map(cells, figures)]
    table = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    page, found = re.subn(
        r"(<!-- figures -->\n).*(<!-- end of figures -->)",
        lambda marks: f"{marks[1]}{table}\n\nMeasured on {run}\n{marks[2]}",
        PAGE.read_text(),
        flags=re.DOTALL,
    )
    require(found == 1, f"{PAGE} has no marks around its figures")
    PAGE.write_text(page)
    CHART.write_text(_chart(figures))
