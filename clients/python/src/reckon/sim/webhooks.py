"""Stands in for kopf's admission server, and works out the configurations that kopf manages."""

import asyncio
import contextlib
import json
import urllib.parse
from collections.abc import AsyncIterator, Iterable
from typing import Any
from unittest import mock

import kopf
from kopf._cogs.structs.references import Insights
from kopf._core.engines import admission
from kopf._core.intents.causes import WebhookType

from reckon.sim import routing
from reckon.sim.process import Message, this_process

_API_VERSION = "admissionregistration.k8s.io/v1"
_HEADERS = {"User-Agent": "kube-apiserver-admission", "Content-Type": "application/json"}
_build_webhooks = admission.build_webhooks


class Server:
    """If `shared`, other operators are in the test, and a call for an unknown handler may be one of theirs."""

    def __init__(self, host: str, registry: kopf.OperatorRegistry, *, shared: bool) -> None:
        self.config: kopf.WebhookClientConfig = {"url": f"https://{host}"}
        self._registry = registry
        self._shared = shared

    async def __call__(self, fn: kopf.WebhookFn) -> AsyncIterator[kopf.WebhookClientConfig]:
        yield self.config
        # Time passes only once every request is answered, so the operator's indices are then full.
        await asyncio.sleep(0.001)
        async with asyncio.TaskGroup() as answers:
            while call := await this_process().reviews.get():
                answers.create_task(self._answer(fn, call))

    async def _answer(self, fn: kopf.WebhookFn, call: Message) -> None:
        # The ID of a field's handler has a slash in it, and the configured server may have a path before the ID.
        path = urllib.parse.unquote(call["url"])
        known = [each.id for each in self._registry._webhooks.get_all_handlers() if path.endswith(f"/{each.id}")]
        if not known and self._shared:
            return decline(call)
        handler: Any = max(known, key=len, default=path)
        try:
            status, body = 200, json.dumps(await fn(json.loads(call["body"]), webhook=handler, headers=_HEADERS))
        except admission.WebhookError as error:
            status, body = 404 if isinstance(error, admission.UnknownResourceError) else 400, str(error)
        this_process().send({"op": "review", "id": call["id"], "status": status, "body": body})

    async def managed_configurations(self, name: str, insights: Insights) -> list[Message]:
        """What kopf would write, apart from any that the scenario has already."""
        await insights.ready_resources.wait()
        configurations = []
        for reason in WebhookType:
            kind = f"{reason.value.capitalize()}WebhookConfiguration"
            if (await routing.request_async("GET", f"/apis/{_API_VERSION}/{kind.lower()}s/{name}", {})).status == 200:
                continue
            webhooks = _build_sorted_webhooks(
                [each for each in self._registry._webhooks.get_all_handlers() if each.reason == reason],
                resources=insights.webhook_resources,
                name_suffix=name,
                client_config=self.config,
            )
            configurations.append(
                {"apiVersion": _API_VERSION, "kind": kind, "metadata": {"name": name}, "webhooks": webhooks}
            )
        return configurations


def decline(call: Message, status: int = 404) -> None:
    """The status is 404 if there is no such path, and 501 if there are no handlers at all."""
    this_process().send({"op": "review", "id": call["id"], "status": status, "body": f"no handler for {call['url']}"})


def _build_sorted_webhooks(handlers: Iterable[Any], *, resources: Iterable[Any], **options: Any) -> list[Message]:
    return _build_webhooks(handlers, resources=sorted(resources, key=repr), **options)


def in_fixed_order() -> contextlib.AbstractContextManager[object]:
    """kopf writes a webhook's rules in the order of a set, which would differ in a replay."""
    return mock.patch.object(admission, "build_webhooks", _build_sorted_webhooks)
