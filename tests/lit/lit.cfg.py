"""Runs against the `mlir-opt` and `FileCheck` that come first on the path."""

import tempfile
from typing import Any

import lit.formats  # type: ignore

config: Any
config.name = "stratir"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir"]
config.test_exec_root = tempfile.mkdtemp(prefix="stratir-lit-")
