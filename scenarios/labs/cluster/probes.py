"""What a kubelet's probe meets, in the words of pkg/probe."""

from ops_rca_scenarios.labs.cluster.control_plane import Object
from ops_rca_scenarios.labs.cluster.programs import Program


def patience(probe: Object) -> int:
    """Seconds from a container's start until this probe gives up on it."""
    return int(probe.get("initialDelaySeconds", 0) + probe.get("periodSeconds", 10) * probe.get("failureThreshold", 3))


def failure(probe: Object, container: Object, program: Program, ip: str, state: str = "well") -> str:
    """Empty when it passes. The program is `well`, still `starting`, `unready` by its own check, or `busy`."""
    if "exec" in probe:
        return "command timed out" if state == "busy" else "no response" if state == "starting" else ""
    action = probe.get("httpGet") or probe.get("grpc") or probe["tcpSocket"]
    named = {port.get("name"): port["containerPort"] for port in container.get("ports", ())}
    port, seconds = named.get(action["port"], action["port"]), probe.get("timeoutSeconds", 1)
    closed = state == "starting" or port not in program.ports
    refused = f"dial tcp {ip}:{port}: connect: connection refused"
    if "tcpSocket" in probe:
        return refused if closed else ""
    if "grpc" in probe:
        if closed or program.protocol != "grpc":
            return f'timeout: failed to connect service "{ip}:{port}" within {seconds}s: context deadline exceeded'
        if state == "busy":
            return f"timeout: health rpc did not complete within {seconds}s"
        return 'service unhealthy (responded with "NOT_SERVING")' if state == "unready" else ""

    scheme, path = action.get("scheme", "HTTP").lower(), action["path"]
    get = f'Get "{scheme}://{ip}:{port}{path}": '
    if closed:
        return get + refused
    if program.protocol != "http":
        return get + r'net/http: HTTP/1.x transport connection broken: malformed HTTP response "\x00\x00\x06\x04\x00"'
    if scheme == "https":
        return get + "http: server gave HTTP response to HTTPS client"
    if path not in (program.live_path, program.ready_path):
        return "HTTP probe failed with statuscode: 404"
    if state == "busy" or (path == program.ready_path and program.answer_seconds > seconds):
        return get + "context deadline exceeded (Client.Timeout exceeded while awaiting headers)"
    return "HTTP probe failed with statuscode: 503" if state == "unready" and path == program.ready_path else ""
