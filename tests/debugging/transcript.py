"""Runs the commands that a page of the manual shows. Each must print what the page does, where "..." is any text."""

import re
import subprocess
from collections.abc import Mapping
from pathlib import Path


def blocks(page: str, language: str) -> list[str]:
    return re.findall(rf"^```{language}\n(.*?)^```", page, re.MULTILINE | re.DOTALL)


def pattern(shown: str) -> str:
    """A "..." on a line of its own is any lines, and otherwise any part of its line."""
    return "".join(
        r"(.*\n)*?" if line.strip() == "..." else ".*".join(map(re.escape, line.split("..."))) + " *\n"
        for line in shown.splitlines()
    )


def follow(page: str, directory: Path, environment: Mapping[str, str], patience: float) -> list[str]:
    """Gives what went otherwise than the page says. A command must fail if, and only if, it shows a finding."""
    steps = [step for block in blocks(page, "console") for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]]
    problems = [] if 0 < len(steps) == page.count("\n$ ") else ["no command, or one outside a console block"]
    for step in steps:
        command, shown = step.split("\n", 1)
        done = subprocess.run(
            ["bash", "-c", f"exec 2>&1; {command}"],
            capture_output=True,
            text=True,
            timeout=patience,
            check=False,
            cwd=directory,
            env=environment,
        )
        if not re.fullmatch(pattern(shown), done.stdout) or done.returncode != ("FOUND " in shown):
            problems.append(f"$ {command}\n{done.stdout}exit status {done.returncode}")
    return problems
