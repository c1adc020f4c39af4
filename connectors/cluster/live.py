"""List a cluster's objects through its API server. Nothing but GET is ever sent."""

import json
import os
import time
from concurrent.futures import ThreadPoolExecutor
from http import HTTPStatus
from typing import Any, NamedTuple

from ops_rca_connectors.cluster.fields import Item
from ops_rca_connectors.cluster.objects import KINDS, Objects
from ops_rca_connectors.errors import InputError
from ops_rca_connectors.http import SourceError

PAGE = 500
_MOST_PAGES = 200
_SECONDS = (5, 15)  # to connect, and to answer
_AT_ONCE = 6
# With no second type on offer, a server that cannot leave the data out refuses.
_METADATA_ONLY = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"


class _Listing(NamedTuple):
    kind: str
    namespace: str
    items: list[Item]
    trouble: str = ""
    status: int = 0


class ApiServer:
    def __init__(self, context: str, namespaces: tuple[str, ...]) -> None:
        """An empty `context` is the current one. With no `namespaces`, all are read."""
        from kubernetes import config

        self._file = os.environ.get("KUBECONFIG") or None
        try:
            contexts, current = config.list_kube_config_contexts(self._file)  # type: ignore[no-untyped-call]
        except Exception as error:  # noqa: BLE001 - the client lets the errors of its YAML parser through
            cause = str(error).partition("\n")[0]
            raise InputError(
                f"{context or 'Kubernetes'}: no such file, and no kubeconfig can be read: {cause}"
            ) from None
        chosen = next((one for one in contexts if one["name"] == context), None) if context else current
        if chosen is None:
            names = ", ".join(one["name"] for one in contexts[:10])
            raise InputError(f"{context}: no such file or kubeconfig context; the contexts are: {names}")
        self.context: str = chosen["name"]
        self.namespaces = namespaces
        self._own_namespace: str = chosen["context"].get("namespace") or "default"

    def objects(self) -> Objects:
        """Raises `SourceError` if nothing could be read."""
        from kubernetes import client, config

        settings = client.Configuration()
        try:
            config.load_kube_config(self._file, self.context, settings, persist_config=False)  # type: ignore[no-untyped-call]
        except Exception as error:  # noqa: BLE001 - a credential plug-in may raise anything
            raise SourceError(f"the context {self.context} cannot be used: {error}") from None
        settings.retries, settings.connection_pool_maxsize = 0, _AT_ONCE
        with client.ApiClient(settings) as api, ThreadPoolExecutor(_AT_ONCE) as pool:
            namespaces = self.namespaces or ("",)
            first = _list(api, "Pod", namespaces[0])
            if first.status == HTTPStatus.FORBIDDEN and not self.namespaces:
                namespaces = (self._own_namespace,)
                first = _list(api, "Pod", namespaces[0])
            if first.trouble and not first.items and first.status != HTTPStatus.FORBIDDEN:
                raise SourceError(first.trouble)
            jobs = [
                (kind, one) for kind, (*_, is_scoped) in KINDS.items() for one in (namespaces if is_scoped else ("",))
            ]
            listings = [first, *pool.map(lambda job: _list(api, *job), jobs[1:])]
        if all(one.trouble for one in listings):
            raise SourceError(f"{first.trouble}; it needs the role in deploy/kubernetes-role.yaml")
        objects = Objects(taken=time.time())
        for kind, namespace, items, trouble, _ in listings:
            for item in items:
                objects.add(kind, item)
            if trouble:
                objects.unread[kind] = trouble
            else:
                objects.listed[kind].add(namespace or "*")
        if not self.namespaces and namespaces != ("",):
            objects.unread["Namespace"] = f"the account may not list all namespaces, so only {namespaces[0]} was read"
        return objects


def _list(api: Any, kind: str, namespace: str) -> _Listing:
    from kubernetes.client.exceptions import ApiException
    from urllib3.exceptions import HTTPError

    group, resource, _ = KINDS[kind]
    items: list[Item] = []
    token = None
    for _page in range(_MOST_PAGES):
        try:
            request = api.param_serialize(
                "GET",
                f"{group}/namespaces/{{namespace}}/{resource}" if namespace else f"{group}/{resource}",
                path_params={"namespace": namespace},
                query_params=[("limit", PAGE), *([("continue", token)] if token else [])],
                header_params={"Accept": _METADATA_ONLY if kind == "Secret" else "application/json"},
                auth_settings=["BearerToken"],
            )
            answer = api.call_api(*request, _request_timeout=_SECONDS)
            body = answer.read()
            if answer.status != HTTPStatus.OK:
                causes = {401: "the API server refused the credentials", 403: f"the account may not list {resource}"}
                cause = causes.get(answer.status, f"the API server did not list {resource}")
                return _Listing(kind, namespace, items, f"{cause} (HTTP {answer.status})", answer.status)
            page = json.loads(body)
            found, token = page["items"] or [], page["metadata"].get("continue")
        except (ApiException, HTTPError, OSError) as error:
            return _Listing(kind, namespace, items, f"the API server did not answer: {getattr(error, 'reason', error)}")
        except (ValueError, LookupError, TypeError):
            return _Listing(kind, namespace, items, "the answer is not that of a Kubernetes API server")
        if kind == "Secret":  # an annotation of `kubectl apply` repeats the data
            found = [{"metadata": {key: one["metadata"].get(key) for key in ("name", "namespace")}} for one in found]
        items += found
        if not token:
            return _Listing(kind, namespace, items)
    return _Listing(kind, namespace, items, f"there are more than {len(items):,} {resource}; name the namespaces")
