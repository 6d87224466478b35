"""A suite as users of upstream write them.

`lit tests/lit` runs it against the `mlir-opt`, `mlir-translate` and `mlir-runner` on the path.
`lit -Dstratir=target/debug/stratir tests/lit` runs it against links of those names to that binary.
"""

import atexit
import os
import shutil
import tempfile
from pathlib import Path
from typing import Any

import lit.formats  # type: ignore

config: Any
lit_config: Any

scratch = Path(tempfile.mkdtemp(prefix="stratir-lit-"))
atexit.register(shutil.rmtree, scratch)

config.name = "stratir"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".ll"]
config.test_source_root = str(Path(__file__).parent)
config.test_exec_root = str(scratch)
config.substitutions.append(("FileCheck", lit_config.params.get("filecheck", "FileCheck")))

if "stratir" in lit_config.params:
    for name in ["mlir-opt", "mlir-translate", "mlir-runner"]:
        (scratch / name).symlink_to(Path(lit_config.params["stratir"]).resolve())
    config.environment["PATH"] = os.pathsep.join([str(scratch), config.environment["PATH"]])
