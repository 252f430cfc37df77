"""Points Kubernetes clients at the simulated cluster, however the operator configures them."""

import contextlib
import importlib
import importlib.util
import inspect
import json
import os
import types
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from unittest import mock

from reckon.sim.routing import HOST, SERVER

_KUBECONFIG = {
    "apiVersion": "v1",
    "kind": "Config",
    "current-context": "reckon",
    "contexts": [{"name": "reckon", "context": {"cluster": "reckon", "user": "reckon", "namespace": "default"}}],
    "clusters": [{"name": "reckon", "cluster": {"server": SERVER}}],
    "users": [{"name": "reckon", "user": {"token": "reckon"}}],
}
# Generated from one template, so they are configured alike.
_OFFICIAL_CLIENTS = ("kubernetes", "kubernetes.aio", "kubernetes_asyncio")
_LOADERS = (("kube_config", "load_kube_config"), ("incluster_config", "load_incluster_config"))


def _is_available(module: str) -> bool:
    parent = module.rpartition(".")[0]
    return (not parent or _is_available(parent)) and importlib.util.find_spec(module) is not None


def _loader(configuration_class: Any, real: Callable[..., Any]) -> Callable[..., Any]:
    def load(*args: object, **options: object) -> None:
        given = inspect.signature(real).bind(*args, **options).arguments.get("client_configuration")
        configuration = given or configuration_class()
        configuration.host, configuration.proxy = SERVER, None
        if given is None:
            configuration_class.set_default(configuration)

    async def load_async(*args: object, **options: object) -> None:
        load(*args, **options)

    return load_async if inspect.iscoroutinefunction(real) else load


def _configure_official(stack: contextlib.ExitStack, package: str, kubeconfig: Path) -> None:
    configuration_class = importlib.import_module(f"{package}.client").Configuration
    stack.enter_context(mock.patch.object(configuration_class, "_default", None))
    _loader(configuration_class, lambda: None)()
    config = importlib.import_module(f"{package}.config")
    for module, name in _LOADERS:
        loader = _loader(configuration_class, getattr(config, name))
        stack.enter_context(mock.patch.object(config, name, loader))
        stack.enter_context(mock.patch(f"{package}.config.{module}.{name}", loader))
    stack.enter_context(mock.patch(f"{package}.config.kube_config.KUBE_CONFIG_DEFAULT_LOCATION", str(kubeconfig)))


def _disable_discovery_cache(stack: contextlib.ExitStack, package: str, directory: Path) -> None:
    """A DynamicClient keeps discovery in a temporary file, which a new container would not have."""
    if _is_available(f"{package}.dynamic"):
        module = importlib.import_module(f"{package}.dynamic.discovery")
        stack.enter_context(mock.patch.object(module, "tempfile", types.SimpleNamespace(gettempdir=lambda: directory)))
        stack.enter_context(mock.patch.object(module.Discoverer, "_write_cache"))


@contextlib.contextmanager
def configured(directory: Path) -> Iterator[None]:
    """Writes a kubeconfig into `directory`. It also keeps the operator's subprocesses from the user's own cluster."""
    kubeconfig = directory / "kubeconfig"
    kubeconfig.write_text(json.dumps(_KUBECONFIG))
    with contextlib.ExitStack() as stack:
        # Before the environment changes, since these packages keep what they find there when they are imported.
        for package in filter(_is_available, _OFFICIAL_CLIENTS):
            _configure_official(stack, package, kubeconfig)
            _disable_discovery_cache(stack, package, directory)
        for package in filter(_is_available, ("pykube", "lightkube")):
            config = importlib.import_module(package).KubeConfig
            from_file = staticmethod(lambda *_, config=config, **__: config.from_file(kubeconfig))
            stack.enter_context(mock.patch.object(config, "from_service_account", from_file))
        stack.enter_context(mock.patch.dict(os.environ, KUBECONFIG=str(kubeconfig)))
        if "KUBERNETES_SERVICE_HOST" in os.environ:  # The test itself runs in a Pod.
            os.environ["KUBERNETES_SERVICE_HOST"] = HOST
        for name in [name for name in os.environ if name.lower() in ("http_proxy", "https_proxy", "all_proxy")]:
            del os.environ[name]
        yield
