//! Random programs with no undefined behaviour, whose `@main(i64) -> i64` is a hash of all that they compute.

use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};

const INTEGERS: [&str; 3] = ["i8", "i32", "i64"];
const FLOATS: [&str; 2] = ["f32", "f64"];
/// Affine loops run within -4..8, and a subscript adds from 4 to 7 to that.
const GRID: &str = "memref<16x16xi64>";
/// Variables, for the passes that turn memory into values.
const CELLS: &str = "memref<2xi64>";

pub fn generate(seed: u64) -> String {
    let mut bytes = [7; 32];
    bytes[..8].copy_from_slice(&seed.to_le_bytes());
    let random = TestRng::from_seed(RngAlgorithm::ChaCha, &bytes);
    let mut writer = Writer { random, text: String::new(), scope: Vec::new(), names: 0, functions: 0 };
    for _ in 0..2 {
        writer.function(&format!("private @f{}", writer.functions), 5);
        writer.functions += 1;
    }
    writer.function("@main", 14);
    writer.text
}

struct Writer {
    random: TestRng,
    text: String,
    /// The values that may be used here, with their types.
    scope: Vec<(String, &'static str)>,
    names: usize,
    /// How many functions may be called.
    functions: usize,
}

impl Writer {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.random_range(0..choices.len())]
    }

    fn line(&mut self, line: impl AsRef<str>) {
        self.text += line.as_ref();
        self.text.push('\n');
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("%v{}", self.names)
    }

    fn define(&mut self, ty: &'static str, op: String) -> String {
        let name = self.name();
        self.line(format!("{name} = {op}"));
        self.scope.push((name.clone(), ty));
        name
    }

    fn constant(&mut self, ty: &'static str, value: impl std::fmt::Display) -> String {
        self.define(ty, format!("arith.constant {value} : {ty}"))
    }

    /// A recent value of that type, or a constant that is likely to be at an edge.
    fn value(&mut self, ty: &'static str) -> String {
        let recent: Vec<_> = self.scope.iter().rev().filter(|it| it.1 == ty).take(6).map(|it| it.0.clone()).collect();
        if !recent.is_empty() && self.random.random_ratio(3, 4) {
            return recent[self.random.random_range(0..recent.len())].clone();
        }
        if FLOATS.contains(&ty) {
            let value = self.pick(&["0.0", "-0.0", "1.0", "-1.0", "0.1", "3.0e38", "1.0e-40", "16777217.0"]);
            return self.constant(ty, value);
        }
        let top = i64::MAX >> (64 - width(ty));
        let value = self.pick(&[0, 1, -1, 2, 3, -7, 8, 100, top, top - 1, -top, -top - 1]);
        self.constant(ty, value)
    }

    /// A small `index` that only the running program knows, or a constant one.
    fn bound(&mut self) -> String {
        if self.random.random_ratio(1, 2) {
            let value = self.random.random_range(-5..9);
            return self.constant("index", value);
        }
        let (value, limit) = (self.value("i32"), self.constant("i32", 7));
        let small = self.define("i32", format!("arith.remsi {value}, {limit} : i32"));
        self.define("index", format!("arith.index_cast {small} : i32 to index"))
    }

    fn condition(&mut self) -> String {
        let (op, ty, predicate) = if self.random.random_ratio(1, 4) {
            ("cmpf", self.pick(&FLOATS), self.pick(&["oeq", "olt", "oge", "une", "ugt", "uno"]))
        } else {
            ("cmpi", self.pick(&INTEGERS), self.pick(&["eq", "ne", "slt", "sle", "sgt", "ult", "uge"]))
        };
        let (x, y) = (self.value(ty), self.value(ty));
        self.define("i1", format!("arith.{op} {predicate}, {x}, {y} : {ty}"))
    }

    fn observe(&mut self, value: &str, ty: &'static str) {
        let wide = match ty {
            "i64" => value.to_owned(),
            "index" => self.define("i64", format!("arith.index_cast {value} : index to i64")),
            "f32" | "f64" => {
                // The bits of a NaN are not defined.
                let (is_nan, one) =
                    (self.define("i1", format!("arith.cmpf uno, {value}, {value} : {ty}")), self.constant(ty, "1.5"));
                let number = self.define(ty, format!("arith.select {is_nan}, {one}, {value} : {ty}"));
                let bits = if ty == "f32" { "i32" } else { "i64" };
                let cast = self.define(bits, format!("arith.bitcast {number} : {ty} to {bits}"));
                return self.observe(&cast, bits);
            }
            _ => self.define("i64", format!("arith.extsi {value} : {ty} to i64")),
        };
        let [old, scaled, new] = [(); 3].map(|()| self.name());
        self.line(format!("{old} = memref.load %hash[] : memref<i64>\n{scaled} = arith.muli {old}, %prime : i64"));
        self.line(format!("{new} = arith.addi {scaled}, {wide} : i64\nmemref.store {new}, %hash[] : memref<i64>"));
    }

    fn function(&mut self, header: &str, statements: usize) {
        self.scope = vec![("%x".into(), "i64")];
        self.line(format!(
            "func.func {header}(%x: i64) -> i64 {{
             %prime = arith.constant 1000003 : i64
             %hash = memref.alloca() : memref<i64>
             memref.store %x, %hash[] : memref<i64>
             %cells = memref.alloca() : {CELLS}
             %left = arith.constant 0 : index
             %right = arith.constant 1 : index
             memref.store %x, %cells[%left] : {CELLS}
             memref.store %prime, %cells[%right] : {CELLS}
             %a = memref.alloca() : {GRID}
             %b = memref.alloca() : {GRID}
             affine.for %i = 0 to 16 {{ affine.for %j = 0 to 16 {{
               %place = affine.apply affine_map<(i, j) -> (i * 17 + j * 3)>(%i, %j)
               %first = arith.index_cast %place : index to i64
               affine.store %first, %a[%i, %j] : {GRID}
               affine.store %x, %b[%i, %j] : {GRID}
             }} }}"
        ));
        self.define("i32", "arith.trunci %x : i64 to i32".into());
        self.define("i8", "arith.trunci %x : i64 to i8".into());
        (0..statements).for_each(|_| self.statement(2));
        for grid in ["%a", "%b"] {
            self.line("affine.for %i = 0 to 16 { affine.for %j = 0 to 16 {");
            self.scoped(|w| {
                let element = w.define("i64", format!("affine.load {grid}[%i, %j] : {GRID}"));
                w.observe(&element, "i64");
            });
            self.line("} }");
        }
        self.line("%result = memref.load %hash[] : memref<i64>\nreturn %result : i64\n}");
    }

    fn scoped(&mut self, body: impl FnOnce(&mut Self)) {
        let outer = self.scope.len();
        body(self);
        self.scope.truncate(outer);
    }

    /// A few statements that may use `arguments`, and then a yield of two values.
    fn body(&mut self, arguments: &[(&String, &'static str)], ty: &'static str, depth: u32) {
        self.scoped(|w| {
            w.scope.extend(arguments.iter().map(|&(name, ty)| (name.clone(), ty)));
            (0..w.pick(&[0, 1, 3])).for_each(|_| w.statement(depth - 1));
            let (x, y) = (w.value(ty), w.value(ty));
            w.line(format!("scf.yield {x}, {y} : {ty}, {ty}"));
        });
    }

    fn statement(&mut self, depth: u32) {
        let (value, ty) = match self.random.random_range(0..if depth == 0 { 6 } else { 12 }) {
            0 | 1 => self.integer(),
            2 => match self.random.random_range(0..4) {
                0 => self.cell(),
                1 => self.index(),
                2 => self.vector(),
                _ => self.integer(),
            },
            3 => self.float(),
            4 => self.cast(),
            5 if self.functions > 0 && depth > 0 => {
                let (callee, argument) = (self.random.random_range(0..self.functions), self.value("i64"));
                (self.define("i64", format!("func.call @f{callee}({argument}) : (i64) -> i64")), "i64")
            }
            5 => {
                let ty = self.pick(&INTEGERS);
                let (condition, x, y) = (self.condition(), self.value(ty), self.value(ty));
                (self.define(ty, format!("arith.select {condition}, {x}, {y} : {ty}")), ty)
            }
            6..=8 => self.control(depth),
            9 => return self.parallel(),
            _ => return (0..2).for_each(|_| self.nest()),
        };
        if self.random.random_ratio(2, 3) {
            self.observe(&value, ty);
        }
    }

    fn integer(&mut self) -> (String, &'static str) {
        let ty = self.pick(&INTEGERS);
        let (x, mut y) = (self.value(ty), self.value(ty));
        let op = match self.random.random_range(0..4) {
            0 => {
                let mask = self.constant(ty, width(ty) - 1);
                y = self.define(ty, format!("arith.andi {y}, {mask} : {ty}"));
                self.pick(&["shli", "shrsi", "shrui"])
            }
            1 => {
                // Neither 0 nor -1.
                let (one, two) = (self.constant(ty, 1), self.constant(ty, 2));
                let next = self.define(ty, format!("arith.addi {y}, {one} : {ty}"));
                let traps = self.define("i1", format!("arith.cmpi ult, {next}, {two} : {ty}"));
                y = self.define(ty, format!("arith.select {traps}, {two}, {y} : {ty}"));
                self.pick(&["divsi", "divui", "remsi", "remui", "ceildivsi", "ceildivui", "floordivsi"])
            }
            _ => self.pick(&["addi", "subi", "muli", "andi", "ori", "xori", "minsi", "maxsi", "minui", "maxui"]),
        };
        (self.define(ty, format!("arith.{op} {x}, {y} : {ty}")), ty)
    }

    /// Reads one variable and writes one.
    fn cell(&mut self) -> (String, &'static str) {
        let ([from, to], new) = ([(); 2].map(|()| self.pick(&["%left", "%right"])), self.value("i64"));
        let old = self.define("i64", format!("memref.load %cells[{from}] : {CELLS}"));
        self.line(format!("memref.store {new}, %cells[{to}] : {CELLS}"));
        (old, "i64")
    }

    fn index(&mut self) -> (String, &'static str) {
        let [x, mut y] = [(); 2].map(|()| {
            let value = self.value("i64");
            self.define("index", format!("index.casts {value} : i64 to index"))
        });
        let op = self.pick(&["add", "sub", "mul", "mins", "maxu", "divs", "ceildivs", "floordivs", "ceildivu", "rems"]);
        if op.contains("div") || op.contains("rem") {
            let divisor = self.pick(&[1, 2, 8, -3, i64::MAX, i64::MIN]);
            y = self.define("index", format!("index.constant {divisor}"));
        }
        let result = self.define("index", format!("index.{op} {x}, {y}"));
        (self.define("i64", format!("index.casts {result} : index to i64")), "i64")
    }

    fn vector(&mut self) -> (String, &'static str) {
        let (x, y, [lane, a, b], ty) =
            (self.value("i32"), self.value("i32"), [(); 3].map(|()| self.pick(&[0, 1, 2, 3])), "vector<4xi32>");
        let (op, kind) = (self.pick(&["addi", "muli", "minsi", "xori"]), self.pick(&["add", "mul", "maxui", "minsi"]));
        let all = self.define(ty, format!("vector.broadcast {x} : i32 to {ty}"));
        let one = self.define(ty, format!("vector.insert {y}, {all}[{lane}] : i32 into {ty}"));
        let mixed = self.define(ty, format!("vector.shuffle {all}, {one} [{a}, {}, 7, 4] : {ty}, {ty}", b + 4));
        let result = self.define(ty, format!("arith.{op} {one}, {mixed} : {ty}"));
        let op = match self.random.random_ratio(1, 2) {
            true => format!("vector.extract {result}[{a}] : i32 from {ty}"),
            false => format!("vector.reduction <{kind}>, {result} : {ty} into i32"),
        };
        (self.define("i32", op), "i32")
    }

    fn float(&mut self) -> (String, &'static str) {
        let (ty, op) = (self.pick(&FLOATS), self.pick(&["addf", "subf", "mulf", "divf", "maximumf", "minimumf"]));
        let (x, y) = (self.value(ty), self.value(ty));
        (self.define(ty, format!("arith.{op} {x}, {y} : {ty}")), ty)
    }

    fn cast(&mut self) -> (String, &'static str) {
        let (op, from, to) = self.pick(&[
            ("extsi", "i8", "i32"),
            ("extui", "i8", "i64"),
            ("extui", "i32", "i64"),
            ("trunci", "i64", "i32"),
            ("trunci", "i32", "i8"),
            ("sitofp", "i64", "f64"),
            ("uitofp", "i64", "f32"),
            ("truncf", "f64", "f32"),
            ("extf", "f32", "f64"),
        ]);
        let x = self.value(from);
        (self.define(to, format!("arith.{op} {x} : {from} to {to}")), to)
    }

    fn control(&mut self, depth: u32) -> (String, &'static str) {
        let ty = self.pick(&INTEGERS);
        let ([results, index, p, q], x, y) = ([(); 4].map(|()| self.name()), self.value(ty), self.value(ty));
        match self.random.random_range(0..4) {
            0 => {
                let condition = self.condition();
                self.line(format!("{results}:2 = scf.if {condition} -> ({ty}, {ty}) {{"));
                self.body(&[], ty, depth);
                self.line("} else {");
                self.body(&[], ty, depth);
            }
            1 => {
                let selector = self.bound();
                self.line(format!("{results}:2 = scf.index_switch {selector} -> {ty}, {ty} case -1 {{"));
                for next in ["} case 2 {", "} default {", ""] {
                    self.body(&[], ty, depth);
                    self.line(next);
                }
            }
            2 => {
                let (from, to, step) = (self.bound(), self.bound(), self.pick(&[1, 1, 2, 5]));
                let step = self.constant("index", step);
                self.line(format!(
                    "{results}:2 = scf.for {index} = {from} to {to} step {step} iter_args({p} = {x}, {q} = {y}) -> ({ty}, {ty}) {{"
                ));
                let count = self.name();
                self.line(format!("{count} = arith.index_cast {index} : index to {ty}"));
                self.body(&[(&p, ty), (&q, ty), (&count, ty)], ty, depth);
            }
            _ => {
                // Passes one value on twice, and ends since each round halves it.
                let ([goes, half], one) = ([(); 2].map(|()| self.name()), self.constant(ty, 5));
                self.line(format!(
                    "{results}:2 = scf.while ({p} = {x}, {q} = {y}) : ({ty}, {ty}) -> ({ty}, {ty}) {{
                       {goes} = arith.cmpi ugt, {p}, {one} : {ty}
                       scf.condition({goes}) {p}, {} : {ty}, {ty}
                     }} do {{ ^bb0({p}: {ty}, {q}: {ty}):
                       {half} = arith.shrui {p}, {one} : {ty}",
                    if results.len() % 2 == 0 { &p } else { &q },
                ));
                self.scoped(|w| {
                    w.observe(&q, ty);
                    w.line(format!("scf.yield {half}, {p} : {ty}, {ty}"));
                });
            }
        }
        self.line("}");
        self.scope.extend([0, 1].map(|at| (format!("{results}#{at}"), ty)));
        (format!("{results}#{}", self.pick(&[0, 1])), ty)
    }

    /// Adds to an element of its own in each round.
    fn parallel(&mut self) {
        let (from, to, step, value) = (self.bound(), self.bound(), self.pick(&[1, 2, 3]), self.value("i64"));
        let (step, margin, [index, at, old, new]) =
            (self.constant("index", step), self.constant("index", 6), [(); 4].map(|()| self.name()));
        self.line(format!(
            "scf.parallel ({index}) = ({from}) to ({to}) step ({step}) {{
               {at} = arith.addi {index}, {margin} : index
               {old} = memref.load %b[{margin}, {at}] : {GRID}
               {new} = arith.addi {old}, {value} : i64
               memref.store {new}, %b[{margin}, {at}] : {GRID}
               scf.reduce
             }}"
        ));
    }

    /// Two affine loops that read and write the grids near each other, so that dependences go every way.
    fn nest(&mut self) {
        let [i, j, x, y, scaled, new] = [(); 6].map(|()| self.name());
        for index in [&i, &j] {
            let (from, to, step) =
                (self.pick(&[0, 0, 0, -4, 1]), self.pick(&[8, 8, 8, 5, 1, -1]), self.pick(&[1, 1, 1, 3]));
            self.line(format!("affine.for {index} = {from} to {to} step {step} {{"));
        }
        let [first, second, target] = [(); 3].map(|()| {
            let (grid, row, column) = (self.pick(&["%a", "%b"]), self.pick(&[5, 5, 4, 6]), self.pick(&[5, 5, 4, 7]));
            match self.random.random_range(0..8) {
                0 => format!("{grid}[{j} + {row}, {i} + {column}]"),
                1 => format!("{grid}[{row}, {j} mod 3]"),
                2 => format!("{grid}[{i} floordiv 2 + {row}, {column}]"),
                _ => format!("{grid}[{i} + {row}, {j} + {column}]"),
            }
        });
        let guard = self.random.random_ratio(1, 5);
        self.line(if guard {
            format!("affine.if affine_set<(i, j) : (i - j >= 0)>({i}, {j}) {{")
        } else {
            String::new()
        });
        self.line(format!(
            "{x} = affine.load {first} : {GRID}
             {y} = affine.load {second} : {GRID}
             {scaled} = arith.muli {x}, %prime : i64
             {new} = arith.addi {scaled}, {y} : i64
             affine.store {new}, {target} : {GRID}
             }} }} {}",
            if guard { "}" } else { "" }
        ));
    }
}

fn width(ty: &str) -> u32 {
    ty[1..].parse().unwrap()
}
