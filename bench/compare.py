"""Times Stratir beside upstream MLIR 22, prints the table of docs/performance.md, and can draw its chart."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

LOWER = "--convert-scf-to-cf --finalize-memref-to-llvm --convert-arith-to-llvm --convert-func-to-llvm"
LOWER += " --convert-cf-to-llvm --reconcile-unrealized-casts"
OPTIMISE = "--canonicalize --cse"

# The arguments of programs.py, or an earlier input and the upstream command that turns it into this one.
GENERATED = {"module": "1000 8", "huge": "10000 8", "one": "1 8000", "small": "100 8", "tiny": "1 8", "weights": "64"}
DERIVED = {
    "lowered": ("module", f"opt {LOWER}"),
    "llvm-ir": ("lowered", "translate --mlir-to-llvmir"),
    "bytecode": ("module", "opt --emit-bytecode"),
}

# A name, an input, and what follows `stratir` or `mlir-`.
WORKLOADS = [
    ("text", "module", "opt"),
    ("text, ten times the size", "huge", "opt"),
    ("canonicalize", "module", f"opt {OPTIMISE}"),
    ("canonicalize, one function", "one", f"opt {OPTIMISE}"),
    ("lower", "module", f"opt {LOWER}"),
    ("export", "lowered", "translate --mlir-to-llvmir"),
    ("import", "llvm-ir", "translate --import-llvm"),
    ("bytecode", "bytecode", "opt --emit-bytecode"),
    ("weights", "weights", "opt"),
    ("start-up", "tiny", "opt"),
    ("run", "small", "run"),
]


class Cost(NamedTuple):
    cpu: float
    elapsed: float
    memory: float


def prepared(folder: Path, name: str) -> Path:
    """Children write the inputs, since the peak memory of a child includes that of this process."""
    path = folder / name
    if not path.exists():
        if name in GENERATED:
            command = f"{sys.executable} {Path(__file__).with_name('programs.py')} {GENERATED[name]}"
        else:
            command = f"mlir-{DERIVED[name][1]} {prepared(folder, DERIVED[name][0])}"
        measure(command, path)
    return path


def measure(command: str, output: Path) -> Cost:
    with output.open("wb") as sink:
        start = time.perf_counter()
        child = subprocess.Popen(["sh", "-c", command] if "|" in command else command.split(), stdout=sink)
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"`{command}` failed")
    return Cost(usage.ru_utime + usage.ru_stime, time.perf_counter() - start, usage.ru_maxrss)


def size(path: Path, words: str) -> int:
    """Text goes by its lines, since upstream's LLVM IR has long comments."""
    with path.open("rb") as file:
        return path.stat().st_size if "--emit-bytecode" in words else sum(1 for _ in file)


def ratios(stratir: str, folder: Path, source: Path, words: str, runs: int) -> Iterator[Cost]:
    ours, theirs = folder / "ours", folder / "theirs"
    for _ in range(runs):
        costs = []
        for flags in [f"--mlir-disable-threading {source}", str(source)]:
            upstream = f"mlir-opt {LOWER} {flags} | mlir-runner -entry-point-result=i32"
            upstream = upstream if words == "run" else f"mlir-{words} {flags}"
            costs.append((measure(upstream, theirs), measure(f"{stratir} {words} {flags}", ours)))
        if words in ["opt", "run"]:
            subprocess.run(["cmp", ours, theirs], check=True)
        elif not 0.8 < size(ours, words) / size(theirs, words) < 1.2:
            sys.exit(f"the results of `{words}` differ much in size")
        (slow, fast), (slow_all, fast_all) = costs
        yield Cost(slow.cpu / fast.cpu, slow_all.elapsed / fast_all.elapsed, slow_all.memory / fast_all.memory)


def chart(rows: dict[str, Cost]) -> str:
    left, unit, height = 190, 480 / max(max(row) for row in rows.values()), 44 + 40 * len(rows)
    svg = [f'<svg xmlns="http://www.w3.org/2000/svg" width="720" height="{height}" font-family="sans-serif" font-size="12">']
    svg.append('<rect width="100%" height="100%" fill="white"/>')
    series = [("CPU time, one thread", "#1f5fa8"), ("elapsed time", "#6fa8dc"), ("peak memory", "#e69138")]
    for index, (title, colour) in enumerate(series):
        svg.append(f'<rect x="{left + 170 * index}" y="8" width="10" height="10" fill="{colour}"/>')
        svg.append(f'<text x="{left + 170 * index + 15}" y="17">{title}</text>')
        for line, row in enumerate(rows.values()):
            top, width = 30 + 40 * line + 10 * index, unit * row[index]
            svg.append(f'<rect x="{left}" y="{top}" width="{width:.0f}" height="9" fill="{colour}"/>')
    svg += [f'<text x="{left - 8}" y="{49 + 40 * n}" text-anchor="end">{name}</text>' for n, name in enumerate(rows)]
    for times in [1, *range(5, int(480 / unit) + 1, 5)]:
        x, label = left + unit * times, "upstream" if times == 1 else f"{times}×"
        svg.append(f'<path d="M{x:.0f} 26V{height - 18}" stroke="black" stroke-opacity="0.25"/>')
        svg.append(f'<text x="{x:.0f}" y="{height - 5}" text-anchor="middle">{label}</text>')
    return "\n".join([*svg, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Upstream's tools must be on the path.")
    parser.add_argument("stratir", help="a release build")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--chart", type=Path, metavar="FILE.svg")
    arguments, rows = parser.parse_args(), {}
    print("| workload | CPU time, one thread | elapsed time | peak memory |\n| --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as name:
        for title, source, words in WORKLOADS:
            runs = ratios(arguments.stratir, Path(name), prepared(Path(name), source), words, arguments.runs)
            rows[title] = Cost(*map(statistics.median, zip(*runs)))
            print(f"| {title} | " + " | ".join(f"{ratio:.1f}" for ratio in rows[title]) + " |", flush=True)
    if arguments.chart:
        arguments.chart.write_text(chart(rows), encoding="utf-8")


if __name__ == "__main__":
    main()
