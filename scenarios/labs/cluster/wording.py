"""What the programs write to their logs, in the manner of each runtime."""

from ops_rca_scenarios.labs.cluster.network import Call

_CONNECTION = {
    "go": {
        "unknown": "dial tcp: lookup {host} on 10.96.0.10:53: no such host",
        "refused": "dial tcp {ip}:{port}: connect: connection refused",
        "timeout": "dial tcp {ip}:{port}: i/o timeout",
    },
    "java": {
        "unknown": "java.net.UnknownHostException: {host}",
        "refused": "java.net.ConnectException: Connection refused: {host}/{ip}:{port}",
        "timeout": "java.net.SocketTimeoutException: Connect timed out",
    },
    "node": {
        "unknown": "Error: getaddrinfo ENOTFOUND {host}",
        "refused": "Error: connect ECONNREFUSED {ip}:{port}",
        "timeout": "Error: connect ETIMEDOUT {ip}:{port}",
    },
    "python": {
        "unknown": "cannot connect to {host}:{port}: [Errno -2] Name or service not known",
        "refused": "cannot connect to {host}:{port}: [Errno 111] Connection refused",
        "timeout": "cannot connect to {host}:{port}: timed out",
    },
}
_UNSET = {
    "go": 'panic: environment variable "{}" not set',
    "java": "java.lang.IllegalArgumentException: Could not resolve placeholder '{}'",
    "node": "Error: Missing required configuration: {}",
    "python": "KeyError: '{}'",
}
BUGS = {
    "go": "panic: runtime error: invalid memory address or nil pointer dereference",
    "java": "java.lang.NoClassDefFoundError: com/fasterxml/jackson/databind/ObjectMapper",
    "node": "Error: Cannot find module './routes/v2'",
    "python": "ModuleNotFoundError: No module named 'pkg_resources'",
}


def connection(runtime: str, call: Call) -> str:
    return _CONNECTION.get(runtime, _CONNECTION["go"])[call.failure].format(host=call.host, port=call.port, ip=call.ip)


def unset(runtime: str, name: str) -> str:
    return _UNSET.get(runtime, _UNSET["go"]).format(name)


def unknown_flag(runtime: str, flag: str) -> str:
    return f"flag provided but not defined: {flag[1:]}" if runtime == "go" else f"error: unrecognized arguments: {flag}"
