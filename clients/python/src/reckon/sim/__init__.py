"""Runs kopf operators under reckon's simulator. Needs the `kopf` extra."""

from reckon.sim.messages import Request, Response
from reckon.sim.operator import Operator
from reckon.sim.routing import request, request_async
from reckon.sim.search import Report, Simulator
from reckon.sim.services import Service, ServiceError

__all__ = [
    "Operator",
    "Report",
    "Request",
    "Response",
    "Service",
    "ServiceError",
    "Simulator",
    "request",
    "request_async",
]
