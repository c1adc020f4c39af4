"""What a kubelet needs before it starts a container: volumes, the image, and the environment.

The messages are those of Kubernetes 1.34 (pkg/kubelet and pkg/volume) with containerd.
"""

import base64
import re

import yaml

from ops_rca_scenarios.labs.cluster.control_plane import Object
from ops_rca_scenarios.labs.cluster.objects import is_finished, name_of, namespace_of
from ops_rca_scenarios.labs.cluster.programs import World
from ops_rca_scenarios.labs.cluster.view import View


class Refused(Exception):
    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason, self.message = reason, message


def mount(pod: Object, view: View) -> None:
    for volume in pod["spec"].get("volumes", ()):
        for kind, field, key in (("Secret", "secret", "secretName"), ("ConfigMap", "configMap", "name")):
            source = volume.get(field)
            if source and not source.get("optional") and not view.get(kind, namespace_of(pod), source[key]):
                failure = f'{kind.lower()} "{source[key]}" not found'
                raise Refused("FailedMount", f'MountVolume.SetUp failed for volume "{volume["name"]}" : {failure}')
    for name in _claims(pod):
        claim = view.get("PersistentVolumeClaim", namespace_of(pod), name)["spec"]
        holders = [
            name_of(other)
            for other in view.all("Pod", namespace_of(pod))
            if name in _claims(other)
            and "podIP" in other["status"]
            and not is_finished(other)
            and other["spec"]["nodeName"] != pod["spec"]["nodeName"]
        ]
        if holders and "ReadWriteMany" not in claim["accessModes"]:
            failure = f"Volume is already used by pod(s) {', '.join(holders)}"
            raise Refused("FailedAttachVolume", f'Multi-Attach error for volume "{claim["volumeName"]}" {failure}')


def _claims(pod: Object) -> list[str]:
    volumes = pod["spec"].get("volumes", ())
    return [volume["persistentVolumeClaim"]["claimName"] for volume in volumes if "persistentVolumeClaim" in volume]


def full_name(image: str) -> str:
    if "/" not in image:
        return f"docker.io/library/{image}"
    return image if "." in image.partition("/")[0] else f"docker.io/{image}"


def pull(pod: Object, image: str, view: View, world: World) -> None:
    full = full_name(image)
    registry, _, rest = full.partition("/")
    repository, _, tag = rest.partition(":")
    url = f"https://{registry}/v2/{repository}/manifests/{tag}"
    code = ""
    if registry in world.unreachable:
        failure = f'failed to do request: Head "{url}": {world.unreachable[registry]}'
    elif registry in world.private and not (logins := _logins(pod, registry, view)):
        failure = "pull access denied, repository does not exist or may require authorization: "
        failure += "authorization failed: no basic auth credentials"
    elif registry in world.private and world.private[registry] not in logins:
        failure = f"unexpected status from HEAD request to {url}: 401 Unauthorized"
    elif image in world.images:
        return
    elif registry == "docker.io" and not any(full_name(i).startswith(f"docker.io/{repository}:") for i in world.images):
        failure = "pull access denied, repository does not exist or may require authorization: "
        failure += "server message: insufficient_scope: authorization failed"
    else:
        code, failure = "rpc error: code = NotFound desc = ", f"{full}: not found"
    raise Refused(
        "ErrImagePull",
        f'{code}failed to pull and unpack image "{full}": failed to resolve reference "{full}": {failure}',
    )


def _logins(pod: Object, registry: str, view: View) -> list[str]:
    secrets = (view.get("Secret", namespace_of(pod), ref["name"]) for ref in pod["spec"].get("imagePullSecrets", ()))
    known = (yaml.safe_load(_data(secret)[".dockerconfigjson"])["auths"] for secret in secrets if secret)
    return [logins[registry]["password"] for logins in known if registry in logins]


def settings(pod: Object, container: Object, view: View) -> dict[str, str]:
    """The container's environment, with what its program reads from a mounted config.yaml."""
    namespace = namespace_of(pod)

    def read(kind: str, reference: Object) -> dict[str, str]:
        found = view.get(kind, namespace, reference["name"])
        if not found and not reference.get("optional"):
            raise Refused("CreateContainerConfigError", f'{kind.lower()} "{reference["name"]}" not found')
        return _data(found)

    values: dict[str, str] = {}
    for volume in pod["spec"].get("volumes", ()):
        if "configMap" in volume:
            files = _data(view.get("ConfigMap", namespace, volume["configMap"]["name"]))
            values |= yaml.safe_load(files.get("config.yaml", "{}"))
    for source in container.get("envFrom", ()):
        for kind, field in (("ConfigMap", "configMapRef"), ("Secret", "secretRef")):
            if field in source:
                values |= read(kind, source[field])
    for variable in container.get("env", ()):
        if "value" in variable:
            values[variable["name"]] = re.sub(r"\$\((\w+)\)", lambda m: values.get(m[1], m[0]), variable["value"])
        for kind, field in (("ConfigMap", "configMapKeyRef"), ("Secret", "secretKeyRef")):
            if reference := variable.get("valueFrom", {}).get(field):
                data, key = read(kind, reference), reference["key"]
                if key in data:
                    values[variable["name"]] = data[key]
                elif not reference.get("optional"):
                    where = f"{kind} {namespace}/{reference['name']}"
                    raise Refused("CreateContainerConfigError", f"couldn't find key {key} in {where}")
    return values


def _data(item: Object) -> dict[str, str]:
    encoded = item.get("kind") == "Secret"
    return {key: base64.b64decode(value).decode() if encoded else value for key, value in item.get("data", {}).items()}
