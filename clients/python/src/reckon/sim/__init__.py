"""Runs kopf operators under reckon's simulator. Needs the `kopf` extra.

The `reckon_sim` fixture is a `Simulator`. Before a search it starts each operator once, with only its startup
handlers, to read its settings.

What is simulated:

- The event loop, each executor job and each `threading.Thread` are real threads that run one at a time. Requests that
  are made together are sorted by content.
- asyncio's timers, `time.sleep`, threading's waits and HTTP read timeouts take virtual time, which `datetime`,
  `time.time`, `time.monotonic` and `time.perf_counter` tell.
- `random`, `os.urandom`, `uuid4` and `secrets` are seeded, differently for each start.
- Each call of a handler or timer is a reconcile, and so is each burst of a daemon's requests. `TemporaryError` counts
  as a requeue.
- kopf's records of its progress are ignored, so a handler that polls for ever settles. With daemons or timers so is
  kopf's finalizer, though STUCK still covers it.
- Admission handlers run in a second copy of the operator, which suffers no faults. The configured server is not
  started. Managed webhook configurations are initial objects.
- Login handlers are not called. `KUBECONFIG`, `load_kube_config`, `load_incluster_config` and `new_client_from_config`
  lead to the simulated cluster, whose host is `reckon.invalid`. Another HTTP library needs a transport that calls
  `request` or `request_async`.
- Other use of the network raises an error. That ends the test if it fails a handler, and is otherwise a note.
- Each start asks for discovery again, and a `DynamicClient` keeps no cache file.
- Watches carry no bookmarks, so `settings.watching.inactivity_timeout` is off. kopf has no resync, so only a restart
  probes for RESYNC. Peering is off, so its RBAC rules are listed as unused.

How faults reach the operator:

- After a crash its files run again with a new registry. An installed package is imported again only if
  `Operator.modules` names a part of it.
- `sigterm` is kopf's own shutdown, with its cleanup handlers. The process is killed after 30 s.
- `overlap` runs a second copy for 10 s, and `depose` ends the process at once.
- A broken connection raises the library's own error, after its own retries: aiohttp's `ClientConnectorError` or
  `ClientOSError`, urllib3's `MaxRetryError` or `ProtocolError`, httpx's `ConnectError` or `ReadError`.
- If kopf stops after a fault, it is restarted. Otherwise that is a PANIC.

What is reported of a handler that fails:

- At every retry: SETTLE/HANDLER/errors. That ends when kopf stops calling it, as when its object is deleted.
- For good, by `PermanentError` or with no `retries` or `timeout` left: SETTLE/HANDLER/gave-up. If the fault-free run
  does so too it is only a note, since refusing a spec may be intended.
- With an error that kopf ignores, as in `on.event`, in the fault-free run: a note.
- At startup, again and again: a note, and the failure UNTESTED/no-controller.
"""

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
