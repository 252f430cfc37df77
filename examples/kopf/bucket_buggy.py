"""Keeps a bucket in a cloud for each Bucket.

The bug: only the status links the two. If the operator never gets to record a bucket's ID, it never deletes the bucket.
"""

from typing import Any

import aiohttp
import kopf

BUCKETS = "https://storage.example.com/buckets"


@kopf.on.create("example.com", "buckets")
async def provision(uid: str, **_: Any) -> dict[str, str]:
    async with aiohttp.request("POST", BUCKETS, json={"owner": uid}, raise_for_status=True) as response:
        return {"id": (await response.json())["id"]}


@kopf.on.delete("example.com", "buckets")
async def release(status: kopf.Status, **_: Any) -> None:
    if "provision" in status:
        async with aiohttp.request("DELETE", f"{BUCKETS}/{status['provision']['id']}") as response:
            if response.status != 404:
                response.raise_for_status()
