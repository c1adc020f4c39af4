"""Builds of the services. A faulty build is the ordinary source with a few lines replaced."""

import shutil
import subprocess
from pathlib import Path

SOURCE = Path(__file__).parent / "services"
JARS = ":".join(
    f"/usr/share/java/{jar}.jar" for jar in ("HikariCP", "mariadb-java-client", "slf4j-api", "slf4j-simple")
)

# build: (file, old text, new text)
PATCHES = {
    "null_pointer": (
        "scheduling/Appointments.java",
        "        coverage.check(patient);\n",
        '        int referral = query.get("referral");\n        coverage.check(referral > 0 ? referral : patient);\n',
    ),
    "pool_leak": (
        "scheduling/Appointments.java",
        "        try (Connection reader = pool.getConnection()) {\n",
        "        Connection reader = pool.getConnection();\n        {\n",
    ),
    "serial_audit": (
        "records.py",
        'def audit(action: str, patient: int) -> None:\n    with Path(settings["AUDIT_FILE"]).open("a") as trail:\n',
        "import threading, time\nAUDIT_LOCK = threading.Lock()\n\n\ndef audit(action: str, patient: int) -> None:\n"
        '    with AUDIT_LOCK, Path(settings["AUDIT_FILE"]).open("a") as trail:\n        time.sleep(0.4)\n',
    ),
    "file_leak": (
        "records.py",
        '    with Path(settings["AUDIT_FILE"]).open("a") as trail:\n        trail.write(f"{action} {patient}\\n")\n',
        '    import os\n    for suffix in ("", ".index", ".mirror"):\n'
        '        trail = os.open(settings["AUDIT_FILE"] + suffix, os.O_WRONLY | os.O_APPEND | os.O_CREAT)\n'
        '        os.write(trail, f"{action} {patient}\\n".encode())\n',
    ),
}


def build_all(folder: Path) -> None:
    """Write the build `stable`, and each faulty one, into a folder of its name."""
    for name in ("stable", *PATCHES):
        target = shutil.copytree(SOURCE, folder / name)
        file = ""
        if name in PATCHES:
            file, old, new = PATCHES[name]
            text = (target / file).read_text()
            if old not in text:
                raise ValueError(f"the patch {name} no longer fits {file}")
            (target / file).write_text(text.replace(old, new))
        if not file.endswith(".py"):
            sources = (target / "scheduling").glob("*.java")
            subprocess.run(["javac", "-g", "-cp", JARS, "-d", target / "classes", *sources], check=True)
