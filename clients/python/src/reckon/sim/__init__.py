"""Runs a kopf operator under reckon's simulator. Needs the `kopf` extra."""

from reckon.sim.clients import request, request_async
from reckon.sim.search import Report, Simulator

__all__ = ["Report", "Simulator", "request", "request_async"]
