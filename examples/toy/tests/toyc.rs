//! Programs compiled and run by `toyc`, and the errors for wrong ones.

use std::io::Write;
use std::process::{Command, Stdio};

use stratir::Ir;

const TOUR: &str = include_str!("../programs/tour.toy");

/// Standard output, or the exit status and standard error.
fn toyc(flags: &str, program: &str) -> Result<String, (Option<i32>, String)> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_toyc"));
    command.args(flags.split(' ')).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(program.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    let [out, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    if output.status.success() { Ok(out) } else { Err((output.status.code(), errors)) }
}

#[test]
fn programs_print_the_same_with_and_without_optimisation() {
    let programs = [
        (TOUR, "2 9 3\n11 4 13\n"),
        ("def main() { print(2 + 3 * 4); print((2 + 3) * 4); }", "14\n20\n"),
        ("def main() { print(transpose([[[1, 2], [3, 4]], [[5, 6], [7, 8]]])); }", "1 5\n3 7\n2 6\n4 8\n"),
        ("def sq(x) { return x * x; } def main() { var a = sq([1, 2]); print(sq(a) + a); print(sq(3)); }", "2 20\n9\n"),
        ("def grid(x) { var g<2, 2> = x; return g; } def main() { print(grid(1 + 2)); }", "3 3\n3 3\n"),
        ("def f(int n) { return 2 * n + 1; } def main() { print(f(4503599627370496)); }", "9007199254740993\n"),
        (
            "struct In { var t; int n; } struct Out { In inner; } def pick(Out o) { return o.inner; }
             def main() { Out o = {{[1, 2], 5}}; print(pick(o).t); print(o.inner.n); }",
            "1 2\n5\n",
        ),
        ("\u{FEFF}# größe\r\ndef main() {\r\n  var π = 3;\r\n  print(π);\r\n}", "3\n"),
    ];
    for (program, expected) in programs {
        for flags in ["-emit=jit", "--emit jit -opt"] {
            let printed = toyc(flags, program).unwrap();
            assert_eq!(printed.replace(".000000 \n", "\n").replace(".000000", ""), expected, "{flags}: {program}");
        }
    }
}

#[test]
fn every_stage_prints_text_that_parses_again() {
    for program in [TOUR, include_str!("../programs/host.toy")] {
        for flags in ["-emit=mlir", "-emit=mlir -opt", "-emit=mlir-affine", "-emit=mlir-llvm"] {
            let text = toyc(flags, program).unwrap();
            assert_eq!(Ir::parse(&toy::context(), "stage.mlir", text.as_str()).unwrap().to_string(), text);
        }
        assert!(toyc("-emit=llvm", program).unwrap().contains("@printf("));
    }
}

#[test]
fn optimising_leaves_only_what_is_needed() {
    let program = "def f(x) { return transpose(transpose(x)); }
                   def main() { var a<1, 2> = [1, 2]; var b<2, 1> = a; print(f(b)); }";
    let expected = "module {
  toy.func @main() {
    %0 = toy.constant dense<[[1.000000e+00], [2.000000e+00]]> : tensor<2x1xf64>
    toy.print %0 : tensor<2x1xf64>
    toy.return
  }
}
";
    assert_eq!(toyc("-emit=mlir -opt", program).unwrap(), expected);
    let buffers = |flags| toyc(flags, TOUR).unwrap().matches("memref.alloc(").count();
    assert_eq!([buffers("-emit=mlir-affine"), buffers("-emit=mlir-affine -opt")], [8, 5]);
}

#[test]
fn the_tree_is_dumped_with_its_places() {
    let expected = "  Module:
    Function
      Proto 'f' @<stdin>:1:1
      Params: [a]
      Block {
        Return
          BinOp: + @<stdin>:2:14
            var: a @<stdin>:2:10
            Literal: <2>[ 1.000000e+00, 2.500000e-01] @<stdin>:2:14
      } // Block
";
    assert_eq!(toyc("-emit=ast", "def f(a) {\n  return a + [1, 0.25];\n}").unwrap(), expected);
}

#[test]
fn mistakes_are_shown_in_the_source() {
    let deep = format!("print({}1);", "(".repeat(1000));
    let mistakes = [
        ("var total = 1; print(totl);", "3:22", "did you mean `total`?"),
        ("print(1 - 2);", "3:9", "`-` has no meaning"),
        ("print([[1], [2, 3]]);", "3:7", "differ in shape"),
        ("print(1.2.3);", "3:7", "is not a number"),
        ("var a = 1 }", "3:11", "expected `;`, found `}`"),
        ("var a<3> = [1, 2];", "3:1", "cannot make 3 elements out of 2"),
        ("var a<99999, 99999> = 1;", "3:1", "at most"),
        ("print(add([1], [1, 2]));", "1:28", "cannot mix `tensor<1xf64>` and `tensor<2xf64>`"),
        ("print(add(1));", "3:7", "takes 2 argument(s), not 1"),
        ("print(add(1, get_ptr()));", "3:14", "found a `!toy.ptr`"),
        ("print(get_ptr());", "3:7", "only a tensor or an `int`"),
        ("return [1];", "2:1", "can only take and give integers and pointers"),
        ("main();", "3:1", "no function `main` is defined before this"),
        ("var a = 1; print(a.b);", "3:18", "not a struct"),
        ("int n = 1.5;", "3:9", "is not an `int`"),
        (&deep, "3:206", "nest at most"),
    ];
    for (body, place, message) in mistakes {
        let program = format!("def add(a, b) {{ return a + b; }}\ndef main() {{\n{body}\n}}");
        let (status, error) = toyc("-emit=jit", &program).unwrap_err();
        let place = format!("<stdin>:{place}");
        assert!(status == Some(1) && error.contains(message) && error.contains(&place), "{body}\n{error}");
    }
    assert_eq!(toyc("-emit=mlr", "").unwrap_err().0, Some(2));
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error_and_a_closed_pipe_is_not() {
    for emit in ["-emit=mlir", "-emit=jit"] {
        let run = |out: Stdio| {
            let mut command = Command::new(env!("CARGO_BIN_EXE_toyc"));
            let done = command
                .args([concat!(env!("CARGO_MANIFEST_DIR"), "/programs/tour.toy"), emit])
                .stdout(out)
                .output()
                .unwrap();
            (done.status.code(), String::from_utf8(done.stderr).unwrap())
        };
        let (status, errors) = run(std::fs::File::create("/dev/full").unwrap().into());
        assert!(status == Some(1) && errors.contains("No space left"), "{emit}: {errors}");
        let (_, writer) = std::io::pipe().unwrap();
        assert_eq!(run(writer.into()), (Some(0), String::new()), "{emit}");
    }
}
