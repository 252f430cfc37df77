"""What the tests' small operators have in common."""

import re
import shlex
from pathlib import Path
from typing import Any

from reckon.sim import Report

EXAMPLES = Path(__file__).parents[2] / "examples/kopf"
PAGE: dict[str, Any] = {"apiVersion": "example.com/v1", "kind": "Page", "metadata": {"name": "a"}}
CREATE_AND_DELETE = [{"apply": PAGE}, {"delete": PAGE}]
PRELUDE = """
import asyncio, contextlib, datetime, json, os, random, secrets, select, socket, threading, time, uuid
import kopf
from kubernetes import client, config, watch
import reckon.sim

on_create = kopf.on.create("example.com", "pages")
on_delete = kopf.on.delete("example.com", "pages")
"""


def log_of(report: Report) -> str:
    return shlex.split(re.findall("RECKON_REPLAY=(.*)", report.text)[0])[0]
