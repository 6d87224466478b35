#!/usr/bin/env python3
"""Fills the fuzzers' corpora from the project's tests, and from the files under any other folders.

The tests make their ONNX models in code, so give a folder of small models to seed that target.
"""

import argparse
import hashlib
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TEXT_TARGETS = {".mlir": "text", ".ll": "llvm_ir", ".old": "migrate"}
BINARY_TARGETS = {".mlirbc": "bytecode", ".onnx": "onnx"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--stratir", type=Path, default=ROOT / "target/debug/stratir", help="writes the bytecode")
    parser.add_argument("--corpus", type=Path, default=ROOT / "fuzz/corpus")
    arguments = parser.parse_args()
    to_bytecode = [arguments.stratir, "opt", "--allow-unregistered-dialect", "--emit-bytecode"]

    def add(target: str, seed: bytes) -> None:
        folder = arguments.corpus / target
        folder.mkdir(parents=True, exist_ok=True)
        (folder / hashlib.sha1(seed).hexdigest()).write_bytes(seed)

    for path in (path for folder in [ROOT / "crates", *arguments.folders] for path in folder.rglob("*")):
        if path.suffix in BINARY_TARGETS:
            add(BINARY_TARGETS[path.suffix], path.read_bytes())
        elif path.suffix in TEXT_TARGETS:
            for part in path.read_bytes().split(b"// -----"):
                # A mutation inside a comment is wasted.
                add(TEXT_TARGETS[path.suffix], re.sub(rb"(?m)^\s*(//(?! RUN)|;).*\n", b"", part))
                if path.suffix == ".mlir" and b"expected-error" not in part:
                    add("bytecode", subprocess.run(to_bytecode, input=part, capture_output=True).stdout)


if __name__ == "__main__":
    main()
