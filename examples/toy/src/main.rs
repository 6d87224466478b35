//! `toyc`, the Toy compiler.

#![allow(unsafe_code, reason = "running compiled code is unsafe")]

use std::io::{self, ErrorKind, Read, Write};
use std::process::ExitCode;

use stratir::exec::{Engine, OptLevel, Options};
use stratir::{Diagnostic, Ir, Result, Source};
use toy::Stage;

const USAGE: &str = "usage: toyc FILE -emit=ast|mlir|mlir-affine|mlir-llvm|llvm|jit [-opt]
FILE is Toy source, or IR if its name ends in .mlir; `-` or none is standard input.";

#[derive(Clone, Copy)]
enum Emit {
    Ast,
    Mlir(Stage),
    Llvm,
    Jit,
}

const OUTPUTS: [(&str, Emit); 6] = [
    ("ast", Emit::Ast),
    ("mlir", Emit::Mlir(Stage::Toy)),
    ("mlir-affine", Emit::Mlir(Stage::Affine)),
    ("mlir-llvm", Emit::Mlir(Stage::Llvm)),
    ("llvm", Emit::Llvm),
    ("jit", Emit::Jit),
];

struct Arguments {
    file: String,
    emit: Emit,
    optimise: bool,
}

/// Gives `None` if help is asked for.
fn arguments() -> Result<Option<Arguments>> {
    let (mut file, mut emit, mut optimise) = (None, None, false);
    let mut words = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    while let Some(word) = words.next() {
        match word.strip_prefix("--").or(word.strip_prefix('-')).filter(|flag| !flag.is_empty()) {
            Some("h" | "help") => return Ok(None),
            Some("opt") => optimise = true,
            Some("emit") => emit = words.next(),
            Some(flag) if flag.starts_with("emit=") => emit = Some(flag["emit=".len()..].to_owned()),
            None if file.is_none() => file = Some(word),
            _ => return Err(Diagnostic::error(format!("unexpected argument `{word}`"))),
        }
    }
    let name = emit.ok_or_else(|| Diagnostic::error("`-emit` must say what to make"))?;
    let unknown = || Diagnostic::error(format!("cannot emit `{name}`")).suggest(&name, OUTPUTS.map(|it| it.0));
    let emit = OUTPUTS.iter().find(|it| it.0 == name).ok_or_else(unknown)?.1;
    Ok(Some(Arguments { file: file.unwrap_or("-".into()), emit, optimise }))
}

/// Gives the text for standard output.
fn compile(Arguments { file, emit, optimise }: Arguments) -> Result<String> {
    let (context, mut bytes) = (toy::context(), Vec::new());
    let (name, read) = match file.as_str() {
        "-" => ("<stdin>", io::stdin().read_to_end(&mut bytes)),
        path => (path, std::fs::File::open(path).and_then(|mut file| file.read_to_end(&mut bytes))),
    };
    read.map_err(|error| Diagnostic::error(format!("cannot read `{name}`: {error}")))?;
    let mut ir = match (name.ends_with(".mlir"), emit) {
        (true, Emit::Ast) => return Err(Diagnostic::error(format!("`{name}` is IR, so it has no syntax tree"))),
        (true, _) => Ir::parse(&context, name, bytes)?,
        (false, Emit::Ast) => return toy::dump_ast(&context, &Source::new(&context, name, bytes)?),
        (false, _) => toy::generate(&context, &Source::new(&context, name, bytes)?)?,
    };
    toy::lower(&mut ir, if let Emit::Mlir(stage) = emit { stage } else { Stage::Llvm }, optimise)?;
    match emit {
        Emit::Llvm => stratir::llvm::export::to_llvm_ir(&ir),
        Emit::Jit => run(ir, optimise).map(|()| String::new()),
        _ => Ok(ir.to_string()),
    }
}

fn run(ir: Ir, optimise: bool) -> Result<()> {
    let options = Options::new().opt_level(if optimise { OptLevel::O3 } else { OptLevel::O0 });
    // SAFETY: the user asked for this program to be run, and so vouches for the extern functions that it declares.
    let engine = unsafe { Engine::compile(ir, &options) }?;
    engine.warnings().iter().for_each(report);
    let main = engine.function::<(), ()>("main")?;
    // SAFETY: as above; Toy's own ops stay inside the buffers that they allocate.
    unsafe { main.call() }?;
    engine.check_output()
}

/// Unlike `eprintln!`, this does not panic if nobody is listening.
fn report(message: impl std::fmt::Display) {
    _ = writeln!(io::stderr(), "{message}");
}

fn main() -> ExitCode {
    let text = match arguments() {
        Ok(Some(arguments)) => compile(arguments),
        Ok(None) => Ok(format!("{USAGE}\n")),
        Err(error) => {
            report(format_args!("{error}\n{USAGE}"));
            return ExitCode::from(2);
        }
    };
    let mut out = io::stdout();
    let written = text.and_then(|text| match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(Diagnostic::error(format!("cannot write: {error}"))),
        _ => Ok(()),
    });
    written.inspect_err(|error| report(error)).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
