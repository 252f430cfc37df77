"""An operator that manages something outside the cluster, and a fake of that service."""

import pytest
from reckon.sim import Response, Service


class Storage:
    def reset(self):
        self.buckets, self.made = {}, 0

    def handle(self, request):
        if request.method == "POST":
            self.made += 1
            self.buckets[f"bucket-{self.made}"] = request.json()
            return Response.json({"id": f"bucket-{self.made}"}, 201)
        if request.method == "GET":
            return Response.json([key for key, each in self.buckets.items() if each["owner"] == request.query["owner"]])
        deleted = self.buckets.pop(request.path.removeprefix("/buckets/"), None)
        return Response.json({}, 200 if deleted else 404)


@pytest.fixture
def cloud():
    fake = Storage()
    service = Service("storage", host="storage.example.com", handler=fake.handle, resources=lambda: fake.buckets)
    return {"services": [service], "before_run": fake.reset}


def test_the_fixed_operator_survives(reckon_sim, cloud):
    reckon_sim.survives("bucket_fixed.py", "bucket.yaml", seeds=40, **cloud)


def test_the_leak_is_found(reckon_sim, cloud):
    report = reckon_sim.search("bucket_buggy.py", "bucket.yaml", **cloud)
    print(report.text)
    assert [failure.name.split("/")[0] for failure in report.failures] == ["LEAK"]
    assert "NOT REPLAYED" not in report.text
