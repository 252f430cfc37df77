"""Keeps a bucket in a cloud for each Bucket. It asks the cloud which buckets are that Bucket's."""

from typing import Any

import aiohttp
import kopf

BUCKETS = "https://storage.example.com/buckets"


async def call(method: str, url: str, **options: Any) -> Any:
    async with aiohttp.request(method, url, raise_for_status=True, **options) as response:
        return await response.json()


@kopf.on.startup()
def outlast_outages(settings: kopf.OperatorSettings, **_: Any) -> None:
    """By default kopf drops an event once its own patch has failed for a minute."""
    settings.networking.error_backoffs = [1, 2, 5] + [10] * 360


@kopf.on.create("example.com", "buckets")
async def provision(uid: str, **_: Any) -> dict[str, str]:
    found = await call("GET", BUCKETS, params={"owner": uid})
    return {"id": found[0] if found else (await call("POST", BUCKETS, json={"owner": uid}))["id"]}


@kopf.on.delete("example.com", "buckets")
async def release(uid: str, **_: Any) -> None:
    for bucket in await call("GET", BUCKETS, params={"owner": uid}):
        await call("DELETE", f"{BUCKETS}/{bucket}")
