"""The command line of tools/bench."""

import argparse
import tempfile
from pathlib import Path

from . import in_process, report, searches, served
from .figures import Figure, Setup

ROWS = {
    "patches": in_process.patches,
    "https": served.https,
    "start": served.start,
    "watchers": served.watchers,
    "simulation": in_process.simulation,
    "cores": searches.cores,
    "schedules": searches.schedules,
    "first-finding": searches.first_finding,
    "growth": in_process.growth,
    "history": in_process.history,
    "pods": in_process.pods,
}


def main() -> None:
    parser = argparse.ArgumentParser("tools/bench", description="Measures reckon beside its peers and floors.")
    parser.add_argument("rows", nargs="*", metavar="ROWS", help=f"any of {', '.join(ROWS)} (default: all)")
    parser.add_argument("--scale", type=float, default=1, help="shortens or lengthens each run (default: 1)")
    parser.add_argument("--repetitions", type=int, default=3, help="to take the median of (default: 3)")
    parser.add_argument("--write", action="store_true", help=f"rewrite the table and the chart of {report.PAGE}")
    arguments = parser.parse_args()
    if unknown := set(arguments.rows) - set(ROWS):
        parser.error(f"there are no rows named {', '.join(sorted(unknown))}: choose from {', '.join(ROWS)}")
    if arguments.write and arguments.rows:
        parser.error("--write needs all the rows")
    if not arguments.scale >= 0.01 or arguments.repetitions < 1:
        parser.error("--scale must be at least 0.01, and --repetitions at least 1")

    figures: list[Figure] = []
    with tempfile.TemporaryDirectory(prefix="reckon-bench-") as scratch:
        setup = Setup(Path(scratch), arguments.scale, arguments.repetitions)
        run = report.describe_run(setup)
        print(run, report.line(report.HEADINGS), sep="\n\n", flush=True)
        for name in dict.fromkeys(arguments.rows or ROWS):
            for figure in ROWS[name](setup):
                figures.append(figure)
                print(report.line(report.cells(figure)), flush=True)
    margins = [figure.margin for figure in figures if figure.margin is not None]
    print(f"\n{sum(margin >= 1 for margin in margins)} of {len(margins)} targets hold")
    if arguments.write:
        report.write_page(figures, run)


main()
