"""Runs kopf operators under reckon's simulator. Needs the `kopf` extra."""

from reckon.sim.messages import Request, Response
from reckon.sim.operator import Operator
from reckon.sim.report import Coverage, Finding, Report, SkippedCheck, StepCoverage
from reckon.sim.routing import request, request_async
from reckon.sim.search import Simulator
from reckon.sim.services import Service, ServiceError

__all__ = [
    "Coverage",
    "Finding",
    "Operator",
    "Report",
    "Request",
    "Response",
    "Service",
    "ServiceError",
    "Simulator",
    "SkippedCheck",
    "StepCoverage",
    "request",
    "request_async",
]
