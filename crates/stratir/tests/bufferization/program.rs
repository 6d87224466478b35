//! Random programs on tensors, each with an interpreter of its own that treats them as plain values.

use std::collections::HashMap;
use std::fmt::Write;
use std::rc::Rc;

/// The elements of a tensor, or the one of an index; `None` is undefined.
type Data = Vec<Option<i32>>;
type Step = Rc<dyn Fn(&mut Machine)>;

const BIG: usize = 8;
const SMALL: usize = 4;
/// Stands for `index` where a size is wanted. Indices are at most 4, so they are good as offsets too.
const INDEX: usize = 1;

#[derive(Default)]
struct Machine {
    values: HashMap<usize, Data>,
    /// A running hash of each element that was observed, by its place in the global `@log`.
    log: HashMap<usize, Option<i32>>,
    functions: Vec<Function>,
}

impl Machine {
    fn get(&self, value: Val) -> Data {
        self.values[&value.id].clone()
    }

    fn index(&self, value: Val) -> usize {
        self.get(value)[0].unwrap() as usize
    }

    fn all(&self, values: &[Val]) -> Vec<Data> {
        values.iter().map(|&value| self.get(value)).collect()
    }

    fn set(&mut self, values: &[Val], data: Vec<Data>) {
        self.values.extend(values.iter().map(|value| value.id).zip(data));
    }

    fn run(&mut self, body: &Body, arguments: Vec<Data>) -> Vec<Data> {
        self.set(&body.arguments, arguments);
        body.steps.iter().for_each(|step| step(self));
        self.all(&body.results)
    }
}

#[derive(Clone, Copy)]
struct Val {
    id: usize,
    size: usize,
}

impl std::fmt::Display for Val {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "%v{}", self.id)
    }
}

impl Val {
    fn ty(&self) -> String {
        if self.size == INDEX { "index".into() } else { format!("tensor<{}xi32>", self.size) }
    }
}

fn list(values: &[Val], show: impl Fn(&Val) -> String) -> String {
    values.iter().map(show).collect::<Vec<_>>().join(", ")
}

fn typed(values: &[Val]) -> String {
    format!("{} : {}", list(values, Val::to_string), list(values, Val::ty))
}

fn declared(values: &[Val]) -> String {
    list(values, |value| format!("{value}: {}", value.ty()))
}

fn bound(arguments: &[Val], values: &[Val]) -> String {
    arguments.iter().zip(values).map(|(argument, value)| format!("{argument} = {value}")).collect::<Vec<_>>().join(", ")
}

fn sizes(values: &[Val]) -> Vec<usize> {
    values.iter().map(|value| value.size).collect()
}

fn index(value: usize) -> Data {
    vec![Some(value as i32)]
}

#[derive(Clone, Default)]
struct Body {
    arguments: Vec<Val>,
    text: String,
    steps: Vec<Step>,
    results: Vec<Val>,
}

/// The first argument is how deep it may still recurse.
type Function = Rc<Body>;

#[derive(Default)]
struct Generator {
    state: u64,
    last_id: usize,
    logged: usize,
    depth: usize,
    scope: Vec<Val>,
    body: Body,
    /// The sizes of the tensor arguments and results of each function so far.
    signatures: Vec<(Vec<usize>, Vec<usize>)>,
}

impl Generator {
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.state >> 33) as usize % bound
    }

    fn fresh(&mut self, sizes: &[usize]) -> Vec<Val> {
        self.last_id += sizes.len();
        (self.last_id - sizes.len()..).zip(sizes).map(|(id, &size)| Val { id, size }).collect()
    }

    fn some_sizes(&mut self) -> Vec<usize> {
        (0..=self.below(3)).map(|_| [BIG, BIG, SMALL][self.below(3)]).collect()
    }

    fn emit(&mut self, sizes: &[usize], text: &str, run: impl Fn(&mut Machine) -> Vec<Data> + 'static) -> Vec<Val> {
        let results = self.fresh(sizes);
        let equals = if results.is_empty() { "" } else { " = " };
        writeln!(self.body.text, "{}{equals}{text}", list(&results, Val::to_string)).unwrap();
        let targets = results.clone();
        self.body.steps.push(Rc::new(move |machine| {
            let data = run(machine);
            machine.set(&targets, data);
        }));
        self.scope.extend(&results);
        results
    }

    fn one(&mut self, size: usize, text: String, run: impl Fn(&mut Machine) -> Data + 'static) -> Val {
        self.emit(&[size], &text, move |machine| vec![run(machine)])[0]
    }

    /// A value in scope, mostly a recent one, or now and then a new one.
    fn pick(&mut self, size: usize) -> Val {
        let fit: Vec<Val> = self.scope.iter().rev().copied().filter(|value| value.size == size).collect();
        if !fit.is_empty() && self.below(8) != 0 {
            return fit[self.below(fit.len()).min(self.below(fit.len()))];
        }
        let (ty, numbers) = (Val { id: 0, size }.ty(), (0..size).map(|_| self.below(1000)).collect::<Vec<_>>());
        match self.below(4) {
            _ if size == INDEX => {
                self.one(size, format!("arith.constant {} : index", numbers[0] % 5), move |_| index(numbers[0] % 5))
            }
            0 => self.one(size, format!("arith.constant dense<{numbers:?}> : {ty}"), move |_| {
                numbers.iter().map(|&n| Some(n as i32)).collect()
            }),
            choice => {
                let empty = self.one(size, format!("tensor.empty() : {ty}"), move |_| vec![None; size]);
                if choice > 1 {
                    self.scope.pop();
                }
                self.fill(empty)
            }
        }
    }

    fn picks(&mut self, sizes: &[usize]) -> Vec<Val> {
        sizes.iter().map(|&size| self.pick(size)).collect()
    }

    /// An `i32` that differs from place to place and from round to round.
    fn scalar(&mut self) -> (String, impl Fn(&Machine) -> Option<i32> + use<>) {
        let (varying, base, name) = (self.pick(INDEX), 10 * self.below(1000) as i32, self.fresh(&[INDEX])[0]);
        let text = &mut self.body.text;
        writeln!(text, "{name}a = arith.index_cast {varying} : index to i32\n{name}b = arith.constant {base} : i32")
            .unwrap();
        writeln!(text, "{name} = arith.addi {name}a, {name}b : i32").unwrap();
        (name.to_string(), move |machine| Some(base + machine.index(varying) as i32))
    }

    fn condition(&mut self) -> (Val, impl Fn(&Machine) -> bool + use<>) {
        let (varying, name) = (self.pick(INDEX), self.fresh(&[INDEX])[0]);
        writeln!(self.body.text, "{name} = arith.cmpi ult, {varying}, %two : index").unwrap();
        (name, move |machine| machine.index(varying) < 2)
    }

    fn fill(&mut self, target: Val) -> Val {
        let ((name, scalar), ty) = (self.scalar(), target.ty());
        let text = format!("linalg.fill ins({name} : i32) outs({target} : {ty}) -> {ty}");
        self.one(target.size, text, move |m| vec![scalar(m); target.size])
    }

    fn slice(&mut self, whole: Val, at: Val) -> Val {
        let text = format!("tensor.extract_slice {whole}[{at}] [4] [1] : tensor<8xi32> to tensor<4xi32>");
        self.one(SMALL, text, move |m| m.get(whole)[m.index(at)..][..SMALL].to_vec())
    }

    fn put_slice(&mut self, part: Val, whole: Val, at: Val) {
        let text = format!("tensor.insert_slice {part} into {whole}[{at}] [4] [1] : tensor<4xi32> into tensor<8xi32>");
        self.one(BIG, text, move |m| {
            let mut data = m.get(whole);
            data[m.index(at)..][..SMALL].copy_from_slice(&m.get(part));
            data
        });
    }

    /// Writes into `target`, in one of three ways.
    fn change(&mut self, target: Val) -> Val {
        let (size, ty) = (target.size, target.ty());
        match self.below(3) {
            0 => self.fill(target),
            1 => {
                let (at, (name, scalar)) = (self.below(size), self.scalar());
                writeln!(self.body.text, "{name}c = arith.constant {at} : index").unwrap();
                self.one(size, format!("tensor.insert {name} into {target}[{name}c] : {ty}"), move |m| {
                    let mut data = m.get(target);
                    data[at] = scalar(m);
                    data
                })
            }
            _ => {
                let (a, b) = (self.pick(size), self.pick(size));
                self.one(
                    size,
                    format!("linalg.add ins({a}, {b} : {ty}, {ty}) outs({target} : {ty}) -> {ty}"),
                    move |m| m.get(a).into_iter().zip(m.get(b)).map(|(a, b)| Some(a?.wrapping_add(b?))).collect(),
                )
            }
        }
    }

    fn observe(&mut self, tensor: Val) {
        let (start, size, ty) = (self.logged, tensor.size, tensor.ty());
        self.logged += size;
        let text = format!(
            "affine.for %i = 0 to {size} {{
              %element = tensor.extract {tensor}[%i] : {ty}
              %start = arith.constant {start} : index
              func.call @note(%start, %i, %element) : (index, index, i32) -> ()
            }}"
        );
        self.emit(&[], &text, move |m| {
            for (slot, element) in (start..).zip(m.get(tensor)) {
                let hash = m.log.entry(slot).or_insert(Some(0));
                *hash = hash.zip(element).map(|(hash, element)| hash.wrapping_mul(31).wrapping_add(element));
            }
            Vec::new()
        });
    }

    fn nest(&mut self, arguments: &[Val], build: impl FnOnce(&mut Self) -> Vec<Val>) -> Body {
        let outer = std::mem::replace(&mut self.body, Body { arguments: arguments.to_vec(), ..Body::default() });
        let known = self.scope.len();
        self.scope.extend(arguments);
        self.depth += 1;
        self.body.results = build(self);
        self.depth -= 1;
        self.scope.truncate(known);
        std::mem::replace(&mut self.body, outer)
    }

    fn statements(&mut self, most: usize) {
        (0..self.below(most + 1)).for_each(|_| self.statement());
    }

    fn region(&mut self, arguments: &[usize], results: &[usize]) -> Body {
        let arguments = self.fresh(arguments);
        self.nest(&arguments, |this| {
            this.statements(4);
            this.picks(results)
        })
    }

    fn call(&mut self, callee: usize, fuel: Val) -> Vec<Val> {
        let (inputs, outputs) = self.signatures[callee].clone();
        let operands = [vec![fuel], self.picks(&inputs)].concat();
        let results = list(&self.fresh(&outputs), Val::ty);
        let (names, types) = (list(&operands, Val::to_string), list(&operands, Val::ty));
        self.emit(&outputs, &format!("func.call @f{callee}({names}) : ({types}) -> ({results})"), move |m| {
            let (function, arguments) = (m.functions[callee].clone(), m.all(&operands));
            let frame = std::mem::take(&mut m.values);
            let results = m.run(&function, arguments);
            m.values = frame;
            results
        })
    }

    fn conditional(
        &mut self,
        then: Body,
        otherwise: Body,
        test: (Val, impl Fn(&Machine) -> bool + 'static),
        form: usize,
    ) {
        let (results, types, (condition, holds)) = (sizes(&then.results), list(&then.results, Val::ty), test);
        let [yes, no] = [&then, &otherwise].map(|body| format!("{}scf.yield {}\n", body.text, typed(&body.results)));
        let text = match form {
            0 => format!(
                "scf.execute_region -> ({types}) {{\ncf.cond_br {condition}, ^yes, ^no\n^yes:\n{yes}^no:\n{no}}}"
            ),
            1 => {
                writeln!(self.body.text, "{condition}i = arith.index_castui {condition} : i1 to index").unwrap();
                format!("scf.index_switch {condition}i -> {types}\ncase 1 {{\n{yes}}}\ndefault {{\n{no}}}")
            }
            _ => format!("scf.if {condition} -> ({types}) {{\n{yes}}} else {{\n{no}}}"),
        };
        self.emit(&results, &text, move |m| m.run(if holds(m) { &then } else { &otherwise }, Vec::new()));
    }

    /// A counted loop, written with `scf.for`, `scf.while` or branches.
    fn repeat(&mut self) {
        let carried = self.some_sizes();
        let (count, starts, form) = (self.pick(INDEX), self.picks(&carried), self.below(4));
        let all = [&[INDEX], &carried[..]].concat();
        let test = if form < 2 { self.region(&all, &carried) } else { Body::default() };
        let body = self.region(&all, &carried);
        let (round, types, text) = (body.arguments[0], list(&starts, Val::ty), &body.text);
        let (next, yielded) =
            (format!("{round}n = arith.addi {round}, %one : index"), list(&body.results, Val::to_string));
        let text = if let Some(counter) = test.arguments.first() {
            let head = format!("{}{counter}c = arith.cmpi ult, {counter}, {count} : index", test.text);
            let (passed, taken) = (typed(&[&[*counter], &test.results[..]].concat()), declared(&body.arguments));
            if form == 0 {
                format!(
                    "scf.while ({counter} = %zero, {}) : (index, {types}) -> (index, {types}) {{\n{head}
                    scf.condition({counter}c) {passed}\n}} do {{\n^body({taken}):\n{text}{next}
                    scf.yield {round}n, {yielded} : index, {types}\n}}",
                    bound(&test.arguments[1..], &starts)
                )
            } else {
                format!(
                    "scf.execute_region -> (index, {types}) {{\ncf.br ^test(%zero, {} : index, {types})
                    ^test({}):\n{head}\ncf.cond_br {counter}c, ^body({passed}), ^exit\n^body({taken}):\n{text}{next}
                    cf.br ^test({round}n, {yielded} : index, {types})\n^exit:\nscf.yield {passed}\n}}",
                    list(&starts, Val::to_string),
                    declared(&test.arguments)
                )
            }
        } else {
            let arguments = bound(&body.arguments[1..], &starts);
            format!(
                "scf.for {round} = %zero to {count} step %one iter_args({arguments}) -> ({types}) {{\n{text}scf.yield {yielded} : {types}\n}}"
            )
        };
        self.emit(if form < 2 { &all } else { &carried }, &text, move |m| {
            let (mut data, count) = (m.all(&starts), m.index(count));
            for round in 0..=count {
                if form < 2 {
                    data = m.run(&test, [vec![index(round)], data].concat());
                }
                if round < count {
                    data = m.run(&body, [vec![index(round)], data].concat());
                }
            }
            if form < 2 { [vec![index(count)], data].concat() } else { data }
        });
    }

    /// Two threads, each of which changes its half of a tensor.
    fn halves(&mut self) {
        let (whole, arguments) = (self.pick(BIG), self.fresh(&[INDEX, BIG]));
        let (thread, shared) = (arguments[0], arguments[1]);
        let body = self.nest(&arguments, |this| {
            // Reading the other thread's half of the shared tensor would be a race.
            this.scope.pop();
            let part = this.slice(shared, thread);
            vec![this.change(part)]
        });
        let text = format!(
            "scf.forall ({thread}) = (0) to (8) step (4) shared_outs({shared} = {whole}) -> (tensor<8xi32>) {{\n{}
            scf.forall.in_parallel {{
              tensor.parallel_insert_slice {} into {shared}[{thread}] [4] [1] : tensor<4xi32> into tensor<8xi32>\n}}\n}}",
            body.text, body.results[0]
        );
        self.one(BIG, text, move |m| {
            [0, 4].into_iter().flat_map(|at| m.run(&body, vec![index(at), m.get(whole)]).remove(0)).collect()
        });
    }

    fn statement(&mut self) {
        let size = [BIG, BIG, SMALL][self.below(3)];
        let tensor = self.pick(size);
        match self.below(if self.depth > 2 { 10 } else { 16 }) {
            0..=2 => _ = self.change(tensor),
            3 | 4 => self.observe(tensor),
            5 => {
                let (whole, at) = (self.pick(BIG), self.pick(INDEX));
                self.slice(whole, at);
            }
            6 => {
                let operands = self.picks(&[SMALL, BIG, INDEX]);
                self.put_slice(operands[0], operands[1], operands[2]);
            }
            7 | 8 => {
                let (whole, at) = (self.pick(BIG), self.pick(INDEX));
                let part = self.slice(whole, at);
                let changed = self.change(part);
                self.statements(1);
                self.put_slice(changed, whole, at);
            }
            9 => {
                let (other, (condition, holds)) = (self.pick(size), self.condition());
                let text = format!("arith.select {condition}, {tensor}, {other} : {}", tensor.ty());
                self.one(size, text, move |m| m.get(if holds(m) { tensor } else { other }));
            }
            10 => {
                let (results, test, form) = (self.some_sizes(), self.condition(), self.below(4));
                let (then, otherwise) = (self.region(&[], &results), self.region(&[], &results));
                self.conditional(then, otherwise, test, form);
            }
            11 | 12 => self.repeat(),
            13 | 14 if self.signatures.len() > 1 => {
                let (callee, fuel) = (self.below(self.signatures.len() - 1), self.pick(INDEX));
                self.call(callee, fuel);
            }
            _ => self.halves(),
        }
    }

    fn function(&mut self, is_main: bool) -> Body {
        let (inputs, outputs) = if is_main { Default::default() } else { (self.some_sizes(), self.some_sizes()) };
        let (arguments, own) = (self.fresh(&[&[INDEX], &inputs[..]].concat()), self.signatures.len());
        self.signatures.push((inputs, outputs.clone()));
        self.nest(&arguments, |this| {
            this.statements(if is_main { 10 } else { 3 });
            if !is_main && this.below(4) == 0 {
                let (fuel, name) = (arguments[0], this.fresh(&[INDEX])[0]);
                writeln!(this.body.text, "{name} = arith.cmpi uge, {fuel}, %two : index").unwrap();
                let again = this.nest(&[], |this| {
                    let less =
                        this.one(INDEX, format!("arith.subi {fuel}, %two : index"), move |m| index(m.index(fuel) - 2));
                    this.call(own, less)
                });
                let stop = this.region(&[], &outputs);
                this.conditional(again, stop, (name, move |m| m.index(fuel) >= 2), 2);
            }
            this.statements(2);
            for tensor in this.scope.clone().into_iter().filter(|value| is_main && value.size != INDEX) {
                if this.below(3) == 0 {
                    this.observe(tensor);
                }
            }
            this.picks(&outputs)
        })
    }
}

/// A program whose entry is `@f2(3)`, and what `@logged` must then give for each slot that is defined.
pub fn generate(seed: u64) -> (String, Vec<(usize, i32)>) {
    let mut generator = Generator { state: seed.wrapping_mul(0x9E37_79B9_7F4A_7C15), ..Generator::default() };
    let functions: Vec<Function> = (0..3).map(|index| generator.function(index == 2).into()).collect();
    let log = format!("memref<{}xi32>", generator.logged + 1);
    let mut text = format!(
        "memref.global @log : {log} = dense<0>
        func.func @logged(%slot: index) -> i32 {{
          %log = memref.get_global @log : {log}
          %hash = memref.load %log[%slot] : {log}
          return %hash : i32
        }}
        func.func @note(%start: index, %offset: index, %element: i32) {{
          %slot = arith.addi %start, %offset : index
          %old = call @logged(%slot) : (index) -> i32
          %factor = arith.constant 31 : i32
          %product = arith.muli %old, %factor : i32
          %new = arith.addi %product, %element : i32
          %log = memref.get_global @log : {log}
          memref.store %new, %log[%slot] : {log}
          return
        }}\n"
    );
    for (index, function) in functions.iter().enumerate() {
        let (arguments, types) = (declared(&function.arguments), list(&function.results, Val::ty));
        writeln!(text, "func.func @f{index}({arguments}) -> ({types}) {{").unwrap();
        for (value, name) in ["zero", "one", "two"].into_iter().enumerate() {
            writeln!(text, "%{name} = arith.constant {value} : index").unwrap();
        }
        let results = if types.is_empty() { String::new() } else { typed(&function.results) };
        writeln!(text, "{}return {results}\n}}", function.text).unwrap();
    }
    let (main, mut machine) = (functions[2].clone(), Machine { functions, ..Machine::default() });
    machine.run(&main, vec![index(3)]);
    let mut expected: Vec<_> = machine.log.into_iter().filter_map(|(slot, hash)| Some((slot, hash?))).collect();
    expected.sort_unstable();
    (text, expected)
}
