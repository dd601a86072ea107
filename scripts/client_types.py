"""Writes the Python and TypeScript packages' types from the OpenAPI document.

usage: client_types.py MEMLACE [--check]

With --check it writes nothing, and fails if they have drifted. It needs the packages of tests/requirements.txt, and
`npm ci` in clients/typescript.
"""

import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

ROOT = Path(__file__).resolve().parents[1]
NOTE = "Made from the OpenAPI document by scripts/client_types.py. Do not edit it."


def openapi(memlace: str) -> bytes:
    with tempfile.TemporaryDirectory() as store:
        command = [memlace, "--path", store, "serve", "--listen", "127.0.0.1:0"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
            try:
                url = server.stderr.readline().split()[-1] if server.stderr else ""
                document: bytes = build_opener(ProxyHandler({})).open(f"{url}openapi.json").read()
                return document
            finally:
                server.terminate()


def output(command: list[str | Path], given: bytes) -> str:
    return subprocess.run(command, input=given, stdout=subprocess.PIPE, check=True).stdout.decode()


def python_types(document: bytes) -> str:
    tools = Path(sys.executable).parent
    options = (
        "--input-file-type openapi --output-model-type typing.TypedDict --target-python-version 3.11"
        " --use-field-description --use-schema-description --strict-nullable --formatters isort"
        " --use-single-line-docstring --disable-warnings"
    )
    types = output([tools / "datamodel-codegen", *options.split(), "--custom-file-header", f'"""{NOTE}"""'], document)
    return output([tools / "ruff", "format", "--line-length", "120", "-"], types.encode())


def typescript_types(document: bytes) -> str:
    generator = ROOT / "clients/typescript/node_modules/.bin/openapi-typescript"
    types = output([generator, "--default-non-nullable=false"], document)
    return f"// {NOTE}\n\n{types[types.index('export ') :]}"


def main(memlace: str, *flags: str) -> None:
    document = openapi(memlace)
    for name, types in [
        ("clients/python/src/memlace/schema.py", python_types(document)),
        ("clients/typescript/src/schema.ts", typescript_types(document)),
    ]:
        if "--check" not in flags:
            (ROOT / name).write_text(types)
        elif (ROOT / name).read_text() != types:
            sys.exit(f"{name} has drifted from the OpenAPI document; run scripts/client_types.py without --check")


if __name__ == "__main__":
    main(*sys.argv[1:])
