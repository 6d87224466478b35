//! `stratir run`, `build` and `translate` on models, as processes.

use std::fs;
use std::process::{Command, Output};

use stratir::onnx::{Sample, specialize};
use tempfile::TempDir;

use crate::builder::{FLOAT, INT64, Model, Node, Tensor};

const UINT8: i64 = 2;

/// A folder that holds `model.onnx`.
struct Project(TempDir);

impl Project {
    fn new(model: &Model) -> Self {
        let folder = TempDir::new().unwrap();
        model.save(folder.path());
        Self(folder)
    }

    fn with(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        fs::write(self.0.path().join(name), contents).unwrap();
        self
    }

    fn array(self, name: &str, dtype: &str, shape: &str, data: impl IntoIterator<Item = u8>) -> Self {
        let header = format!("{{'descr': '{dtype}', 'fortran_order': False, 'shape': {shape}, }}\n");
        let start = [b"\x93NUMPY\x01\x00", &[header.len() as u8, 0][..], header.as_bytes()].concat();
        self.with(&format!("{name}.npy"), start.into_iter().chain(data).collect::<Vec<_>>())
    }

    /// An array of 1, 2, 3 and so on.
    fn counting(self, name: &str, shape: &str, count: u8) -> Self {
        self.array(name, "<f4", shape, (1..=count).flat_map(|number| f32::from(number).to_le_bytes()))
    }

    fn integers(self, name: &str, values: &[i64]) -> Self {
        self.array(name, "<i8", &format!("({},)", values.len()), values.iter().flat_map(|it| it.to_le_bytes()))
    }

    /// Runs a shell command in the folder. `$S` is the binary under test.
    fn attempt(&self, line: &str) -> Output {
        let mut shell = Command::new("sh");
        shell.args(["-c", line]).env("S", env!("CARGO_BIN_EXE_stratir")).current_dir(&self.0).output().unwrap()
    }

    #[track_caller]
    fn prints(&self, line: &str) -> String {
        let output = self.attempt(line);
        assert!(output.status.success(), "{line}: {}: {}", output.status, String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    fn refuses(&self, line: &str, parts: &[&str]) {
        let output = self.attempt(line);
        let report = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(1), "{line}: {report}");
        parts.iter().for_each(|part| assert!(report.contains(part), "{part:?} is not in\n{report}"));
    }
}

/// `x + y`, in the shape `[-1, columns]`.
fn reshaped_sum() -> Model {
    Model::new(21)
        .symbolic_input("x", FLOAT, &["batch", "3"])
        .input("columns", INT64, &[1])
        .symbolic_input("y", FLOAT, &["batch", "3"])
        .initializer(Tensor::ints("rows", &[1], &[-1]))
        .node(Node::new("Add", &["x", "y"], &["sum"]))
        .node(Node::new("Concat", &["rows", "columns"], &["shape"]).int("axis", 0))
        .node(Node::new("Reshape", &["sum", "shape"], &["z"]).named("reshape"))
        .output("z")
}

fn with_samples() -> Project {
    let project = Project::new(&reshaped_sum()).counting("x", "(2, 3)", 6).counting("row", "(1, 3)", 3);
    project.counting("wide", "(1, 4)", 4).integers("two", &[2]).integers("four", &[4])
}

#[test]
fn a_model_runs_from_a_file_from_a_pipe_and_from_its_text() {
    let (project, inputs) = (with_samples(), "--input x=x.npy --input y=x.npy --input columns=two.npy");
    let expected = "tensor<3x2xf32>\n[[ 2.0,  4.0],\n [ 6.0,  8.0],\n [10.0, 12.0]]\n";
    assert_eq!(project.prints(&format!("$S run model.onnx {inputs} --repeat=2")), expected);
    assert_eq!(project.prints(&format!("$S run -O0 {inputs} < model.onnx")), expected);
    assert_eq!(project.prints(&format!("$S translate --import-onnx model.onnx | $S run -O0 {inputs}")), expected);
    assert_eq!(project.prints("$S run -O0 model.onnx --input 2=x.npy --input 1=two.npy --input 0=x.npy"), expected);
    assert!(project.prints("$S run model.onnx --print-pipeline").contains("convert-onnx-to-linalg"));
    assert_eq!(project.prints(&format!("$S run -O0 model.onnx {inputs} --output-dir out 2>&1; ls out")), "0.npy\n");
}

#[test]
fn unsigned_results_stay_unsigned() {
    let model = Model::new(21).input("x", UINT8, &[2]).node(Node::new("Add", &["x", "x"], &["y"])).output("y");
    let project = Project::new(&model).array("x", "|u1", "(2,)", [100, 3]);
    assert_eq!(project.prints("$S run -O0 model.onnx --input x=x.npy"), "tensor<2xui8>\n[200, 6]\n");
    project.prints("$S run -O0 model.onnx --input x=x.npy --output-dir out && grep -a \"'|u1'\" -q out/0.npy");
}

#[test]
fn inputs_that_do_not_fit_are_named() {
    let project = with_samples();
    let refuses = |inputs: &str, parts| project.refuses(&format!("$S run model.onnx --input x=x.npy {inputs}"), parts);
    refuses("--input columns=two.npy", &["has no input", "--input y=FILE.npy"]);
    refuses("--input columns=two.npy --input y=wide.npy", &["`y: tensor<?x3xf32>`", "wide.npy", "(1, 4)"]);
    refuses("--input columns=two.npy --input y=row.npy", &["`batch` is 2 in the input `x`, but 1 in `y`"]);
    refuses("--input columns=row.npy --input y=x.npy", &["it takes int64"]);
    refuses("--input colums=two.npy", &["no argument `colums`", "`columns`"]);
    refuses("--input columns=four.npy --input y=x.npy", &["onnx.Reshape", "reshape"]);
}

#[test]
fn a_build_names_all_that_is_open() {
    let project = with_samples();
    let values = "`--input columns=FILE.npy` settles its values, which `onnx.Reshape` needs";
    let shape = "`--input y=FILE.npy` settles its shape, which is [batch, 3]";
    project.refuses("$S build model.onnx", &["the inputs `x`, `columns`, `y` are", values, shape]);
    project.refuses("$S build model.onnx --input x=x.npy", &["the input `columns` is", values]);
}

#[test]
fn only_the_values_that_decide_a_shape_are_fixed() {
    let model = Model::new(21)
        .symbolic_input("x", FLOAT, &["n"])
        .symbolic_input("like", FLOAT, &["rows", "columns"])
        .node(Node::new("Shape", &["like"], &["shape"]))
        .node(Node::new("Reshape", &["x", "shape"], &["y"]))
        .output("y");
    let mut ir = model.import().unwrap();
    let fixed = specialize(&mut ir, "main", &[Sample::new("x", &[6]), Sample::new("like", &[2, 3])]).unwrap();
    assert!(fixed.is_empty() && ir.to_string().contains("-> (tensor<2x3xf32>"), "{ir}");

    let (mut ir, six) = (reshaped_sum().import().unwrap(), 6i64.to_le_bytes());
    let samples = [Sample::new("y", &[4, 3]), Sample::new("columns", &[1]).bytes(&six)];
    assert_eq!(specialize(&mut ir, "main", &samples).unwrap(), ["columns"]);
    assert!(ir.to_string().contains("-> (tensor<2x6xf32>"), "{ir}");

    let error = specialize(&mut reshaped_sum().import().unwrap(), "main", &[Sample::new("y", &[4])]).unwrap_err();
    assert!(error.message().ends_with("its shape is [batch, 3], and the sample's is [4]"), "{error}");
}

#[test]
fn c_calls_the_library_that_a_model_becomes() {
    let program = r#"
        #include <stdio.h>
        #include <stdlib.h>
        #include "libmodel.h"
        int main(void) {
          float numbers[] = {6, 5, 4, 3, 2, 1};
          StratirMemRef2DF32 x = {numbers, numbers, 0, {2, 3}, {3, 1}}, z;
          _mlir_ciface_main(&z, &x, &x);
          printf("%d %d %g %g\n", (int)z.sizes[0], (int)z.sizes[1], z.aligned[0], z.aligned[5]);
          free(z.allocated);
        }"#;
    let project = with_samples().with("main.c", program);
    project.prints("$S build model.onnx --input x=x.npy --input columns=two.npy");
    assert_eq!(project.prints("cc -Wall -Werror main.c ./libmodel.so && ./a.out"), "3 2 12 2\n");
    assert!(project.prints("cat libmodel.h").contains("argument 1 \"y\": tensor<2x3xf32>"));
}

#[test]
fn models_that_are_linked_together_keep_their_own_weights() {
    let scaled = |factor: f32| {
        let weights: Vec<_> = (0..2048u16).map(|at| factor * f32::from(at)).collect();
        let model = Model::new(21).input("x", FLOAT, &[]).initializer(Tensor::floats("w", &[2048], &weights));
        model.node(Node::new("Add", &["x", "w"], &["y"])).output("y")
    };
    let program = r#"
        #include <stdio.h>
        #include "one.h"
        #include "two.h"
        int main(void) {
          float half = 0.5f;
          StratirMemRef0DF32 x = {&half, &half, 0};
          StratirMemRef1DF32 one, two;
          _mlir_ciface_one(&one, &x);
          _mlir_ciface_two(&two, &x);
          printf("%g %g\n", one.aligned[2047], two.aligned[1000]);
        }"#;
    let project = Project::new(&scaled(1.0)).with("two.onnx", scaled(2.0).to_bytes()).with("main.c", program);
    for flags in ["--backend=cranelift", "--cpu=native"] {
        project.prints(&format!("$S build model.onnx {flags} --name=one --emit=object -o one.o"));
        project.prints(&format!("$S build two.onnx {flags} --name=two --emit=object -o two.o"));
        assert_eq!(project.prints("cc main.c one.o two.o -lm -pthread && ./a.out"), "2047.5 2000.5\n");
        project.prints(&format!("$S build two.onnx {flags} --name=two -o two.so"));
        assert_eq!(project.prints("cc main.c one.o ./two.so -lm -pthread && ./a.out"), "2047.5 2000.5\n");
    }
}
