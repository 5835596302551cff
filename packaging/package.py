"""Packs the built binary into target/package: an archive, and an .mcpb bundle for Claude Desktop.

`package.py registry OWNER/REPOSITORY` instead prints server.json for the bundles found there.
"""

import hashlib
import json
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
OUTPUT = ROOT / "target/package"
BINARY = ROOT / "target/release" / ("demitasse.exe" if sys.platform == "win32" else "demitasse")


def printed(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


def pack() -> None:
    version = printed(BINARY, "--version").split()[-1]
    name = f"demitasse-{version}-{printed('rustc', '--print', 'host-tuple')}"
    OUTPUT.mkdir(parents=True, exist_ok=True)

    archive, bundle = OUTPUT / f"{name}.tar.gz", OUTPUT / f"{name}.mcpb"
    with tarfile.open(archive, "w:gz") as tar:
        for file in (BINARY, ROOT / "LICENSE", ROOT / "README.md", ROOT / "docs"):
            tar.add(file, f"{name}/{file.name}")

    manifest = json.loads((ROOT / "packaging/manifest.json").read_text())
    manifest["version"] = version
    manifest["compatibility"] = {"platforms": [sys.platform]}
    manifest["server"]["entry_point"] = BINARY.name
    manifest["server"]["mcp_config"]["command"] = f"${{__dirname}}/{BINARY.name}"
    with zipfile.ZipFile(bundle, "w", zipfile.ZIP_DEFLATED) as zipped:
        zipped.writestr("manifest.json", json.dumps(manifest, indent=2))
        for file in (BINARY, ROOT / "LICENSE"):
            zipped.write(file, file.name)
    print(archive, bundle, sep="\n")


def print_registry_entry(repository: str) -> None:
    server = json.loads((ROOT / "server.json").read_text())
    server["name"] = f"io.github.{repository}"
    release = f"https://github.com/{repository}/releases/download/v{server['version']}"
    server["packages"] = [
        server["packages"][0]
        | {"identifier": f"{release}/{bundle.name}", "fileSha256": hashlib.sha256(bundle.read_bytes()).hexdigest()}
        for bundle in sorted(OUTPUT.glob("*.mcpb"))
    ]
    print(json.dumps(server, indent=2))


if __name__ == "__main__":
    match sys.argv[1:]:
        case []:
            pack()
        case ["registry", repository]:
            print_registry_entry(repository)
        case _:
            sys.exit(__doc__)
