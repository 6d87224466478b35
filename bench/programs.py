"""Writes the benchmark's inputs, from a fixed seed: `programs.py FUNCTIONS KERNELS` or `programs.py MEGABYTES`."""

import random
import sys

BUFFER = "memref<256xf64>"
INTEGER_OPS = ["addi", "addi", "subi", "muli", "andi", "xori", "maxsi", "minui"]
FLOAT_OPS = ["addf", "subf", "mulf", "maximumf"]


class Function:
    """Kernels in a row, each of which mixes the running value with some integer arithmetic and a loop over a buffer."""

    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.lines: list[str] = []

    def value(self, op: str) -> str:
        name = f"%{len(self.lines)}"
        self.lines.append(f"{name} = {op}")
        return name

    def mix(self, last: str, steps: int) -> str:
        recent = [last, "%seed"]
        for _ in range(steps):
            other, kind = self.rng.choice(recent[-5:]), self.rng.randrange(8)
            if kind == 0:
                other = self.value(f"arith.constant {self.rng.randrange(-4, 200)} : i32")
            elif kind == 1:
                wide = self.value(f"arith.extui {other} : i32 to i64")
                other = self.value(f"arith.trunci {self.value(f'arith.muli {wide}, {wide} : i64')} : i64 to i32")
            elif kind == 2:
                flag = self.value(f"arith.cmpi {self.rng.choice(['slt', 'ne', 'uge'])}, {other}, %seed : i32")
                other = self.value(f"arith.select {flag}, {other}, {recent[-1]} : i32")
            recent.append(self.value(f"arith.{self.rng.choice(INTEGER_OPS)} {recent[-1]}, {other} : i32"))
        return self.value(f"arith.addi {recent[-1]}, {last} : i32")

    def kernel(self, last: str) -> str:
        start = self.mix(last, 8)
        result = self.value(f"scf.for %i = %zero to %size step %one iter_args(%carried = {start}) -> (i32) {{")
        old, scale = self.value(f"memref.load %data[%i] : {BUFFER}"), self.value("arith.sitofp %carried : i32 to f64")
        new = self.value(f"arith.{self.rng.choice(FLOAT_OPS)} {old}, {scale} : f64")
        self.lines.append(f"memref.store {new}, %data[%i] : {BUFFER}")
        chosen = self.value(f"scf.if {self.value(f'arith.cmpf olt, {old}, {scale} : f64')} -> (i32) {{")
        self.lines += [f"scf.yield {self.mix('%carried', 3)} : i32", "} else {", "scf.yield %carried : i32", "}"]
        self.lines += [f"scf.yield {chosen} : i32", "}"]
        return result


def module(functions: int, kernels: int) -> str:
    rng, text, calls = random.Random(7), [], []
    for number in range(functions):
        body, last = Function(rng), "%seed"
        for _ in range(kernels):
            last = body.kernel(last)
        bounds = [f"%{name} = arith.constant {n} : index" for name, n in [("zero", 0), ("one", 1), ("size", 256)]]
        lines = "\n  ".join([*bounds, *body.lines, f"return {last} : i32"])
        text.append(f"func.func @k{number}(%data: {BUFFER}, %seed: i32) -> i32 {{\n  {lines}\n}}\n")
        calls.append(f"  %{number + 1} = func.call @k{number}(%data, %{number}) : ({BUFFER}, i32) -> i32\n")
    main = f"  %data = memref.get_global @data : {BUFFER}\n  %0 = arith.constant 12345 : i32\n{''.join(calls)}"
    text.append(f'memref.global "private" @data : {BUFFER} = dense<0.5>\n')
    return "".join(text) + f"func.func @main() -> i32 {{\n{main}  return %{functions} : i32\n}}\n"


def weights(megabytes: int) -> str:
    rng = random.Random(7)
    line = 'memref.global constant @layer{} : memref<1024x256xf32> = dense<"0x{}">\n'
    return "".join(line.format(number, rng.randbytes(1 << 20).hex()) for number in range(megabytes))


if __name__ == "__main__":
    sizes = [int(word) for word in sys.argv[1:]]
    print(module(*sizes) if len(sizes) == 2 else weights(*sizes))
