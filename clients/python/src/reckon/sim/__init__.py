"""Runs kopf operators under reckon's simulator. Needs the `kopf` extra."""

from reckon.sim.messages import Request, Response
from reckon.sim.operator import Operator
from reckon.sim.report import Coverage, FieldCoverage, Finding, Report, SkippedCheck, StepCoverage, VariantCoverage
from reckon.sim.routing import request, request_async
from reckon.sim.search import Simulator
from reckon.sim.services import Service, ServiceError

__all__ = [
    "Coverage",
    "FieldCoverage",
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
    "VariantCoverage",
    "request",
    "request_async",
]
