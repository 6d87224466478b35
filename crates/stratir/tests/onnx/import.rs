//! Reading models: graphs, the encodings of tensors, old opsets, and files that are wrong.

use std::path::Path;

use stratir::onnx::{self, Constant};
use stratir::prelude::*;

use crate::builder::{FLOAT, INT64, Model, Node, Tensor};

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "no `{part}` in:\n{text}"));
}

#[track_caller]
fn assert_imports(model: Model, parts: &[&str]) {
    assert_has(&model.import().unwrap().to_string(), parts);
}

#[track_caller]
fn assert_fails(result: Result<Ir>, parts: &[&str]) {
    assert_has(&result.expect_err("the import fails").to_string(), parts);
}

/// The names of the ops in `@main`, without their dialect or the return.
fn operators(ir: &Ir) -> Vec<&str> {
    ir.root().descendants(ir).into_iter().filter_map(|op| op.name(ir).strip_prefix("onnx.")).collect()
}

/// A model that gives the initialiser `w`.
fn giving(weight: Tensor) -> Model {
    Model::new(21).initializer(weight).output("w")
}

/// A model of one node, from `x` to `y`.
fn applying(opset: i64, dims: &[i64], node: Node) -> Model {
    Model::new(opset).input("x", FLOAT, dims).node(node).output("y")
}

fn affine() -> Model {
    Model::new(21)
        .symbolic_input("x", FLOAT, &["batch", "3"])
        .input("w", FLOAT, &[3])
        .initializer(Tensor::floats("w", &[3], &[1.0, 2.0, 3.0]))
        .node(Node::new("Relu", &["sum"], &["y"]))
        .node(Node::new("Add", &["x", "w"], &["sum"]).named("/层/add"))
        .output("y")
}

#[test]
fn a_graph_becomes_main_with_its_nodes_in_order() {
    let ir = affine().import().unwrap();
    let header = r#"@main(%arg0: tensor<?x3xf32> {onnx.dims = ["batch", ""], stratir.name = "x"})"#;
    assert_has(&ir.to_string(), &[header, r#"-> (tensor<?x3xf32> {stratir.name = "y"})"#]);
    assert_eq!(operators(&ir), ["Constant", "Add", "Relu"]);
    let ops = ir.root().descendants(&ir);
    for (op, name) in ops[1..].iter().zip(["w", "/层/add", "y"]) {
        assert_eq!(op.location(&ir), Location::named(&ir, name));
    }
    assert_eq!(*ops[1].cast::<Constant>(&ir).unwrap().value(&ir).elements::<f32>(&ir).unwrap(), [1.0, 2.0, 3.0]);
}

#[test]
fn tensors_are_read_in_every_encoding() {
    let pair = |data_type| Tensor::new("w", data_type, &[2]);
    let numbers = |data_type, tag, values: &[i64]| pair(data_type).with(|it| it.ints(tag, values));
    let doubles = [1.5f64, -2.0].map(f64::to_le_bytes).concat();
    let cases = [
        (pair(FLOAT).with(|it| it.floats(4, &[1.5, -2.0])), "[1.500000e+00, -2.000000e+00]> : tensor<2xf32>"),
        (pair(11).with(|it| it.bytes(10, &doubles)), "[1.500000e+00, -2.000000e+00]> : tensor<2xf64>"),
        (numbers(10, 5, &[0x3e00, 0xc000]), "[1.500000e+00, -2.000000e+00]> : tensor<2xf16>"),
        (numbers(16, 5, &[0x3fc0, 0xc000]), "[1.500000e+00, -2.000000e+00]> : tensor<2xbf16>"),
        (numbers(3, 5, &[-1, 2]), "[-1, 2]> : tensor<2xi8>"),
        (numbers(6, 5, &[-1, 2]), "[-1, 2]> : tensor<2xi32>"),
        (numbers(4, 5, &[65535, 2]), "[65535, 2]> : tensor<2xui16>"),
        (numbers(12, 11, &[4294967295, 2]), "[4294967295, 2]> : tensor<2xui32>"),
        (numbers(13, 11, &[-1, 2]), "[18446744073709551615, 2]> : tensor<2xui64>"),
        (numbers(INT64, 7, &[-1, 2]), "[-1, 2]> : tensor<2xi64>"),
        (numbers(9, 5, &[0, 256]), "[false, true]> : tensor<2xi1>"),
        (pair(9).raw(&[2, 0]), "[true, false]> : tensor<2xi1>"),
        (numbers(22, 5, &[0x2f]), "[-1, 2]> : tensor<2xi4>"),
        (Tensor::new("w", 21, &[3]).raw(&[0x2f, 0x07]), "[15, 2, 7]> : tensor<3xui4>"),
        (Tensor::new("w", 14, &[]).with(|it| it.floats(4, &[1.0, 2.0])), "(1.000000e+00,2.000000e+00)>"),
        (Tensor::new("w", FLOAT, &[0, 3]), "> : tensor<0x3xf32>"),
    ];
    cases.into_iter().for_each(|(tensor, expected)| assert_imports(giving(tensor), &[expected]));
}

#[test]
fn constants_and_sparse_tensors_become_dense() {
    let sparse = |indices| Tensor::ints("w", &[2], &[5, 6]).sparse(indices, &[2, 2]);
    let (flat, rows) = (Tensor::ints("", &[2], &[1, 2]), Tensor::ints("", &[2, 2], &[0, 1, 1, 0]));
    assert_imports(Model::new(21).sparse_initializer(sparse(flat)).output("w"), &["[[0, 5], [6, 0]]"]);
    let node = || Node::new("Constant", &[], &["w"]);
    let cases = [
        (node().sparse("sparse_value", sparse(rows)), "[[0, 5], [6, 0]]"),
        (node().tensor("value", Tensor::ints("", &[1, 2], &[1, 2])), "[[1, 2]]"),
        (node().int("value_int", 7), "dense<7> : tensor<i64>"),
        (node().ints("value_ints", &[7, 8]), "dense<[7, 8]> : tensor<2xi64>"),
        (node().float("value_float", 0.5), "dense<5.000000e-01> : tensor<f32>"),
        (node().floats("value_floats", &[0.5]), "dense<5.000000e-01> : tensor<1xf32>"),
    ];
    cases.into_iter().for_each(|(node, expected)| assert_imports(Model::new(21).node(node).output("w"), &[expected]));
    let outside = sparse(Tensor::ints("", &[2, 2], &[0, 1, 0, 2]));
    assert_fails(Model::new(21).sparse_initializer(outside).output("w").import(), &["[0, 2], which is outside"]);
    let vast = Tensor::ints("w", &[1], &[5]).sparse(Tensor::ints("", &[1], &[0]), &[1 << 40]);
    assert_fails(Model::new(21).sparse_initializer(vast).output("w").import(), &["2 GiB"]);
}

#[test]
fn a_shape_must_fit_its_data() {
    let cases = [
        (Tensor::floats("w", &[1 << 40], &[1.0]), "needs 4398046511104 bytes, but has 4"),
        (Tensor::ints("w", &[1 << 40], &[1]), "needs 1099511627776 numbers, but has 1"),
        (Tensor::floats("w", &[1 << 40, 1 << 40], &[1.0]), "too large"),
        (Tensor::floats("w", &[-1], &[1.0]), "negative size"),
        (Tensor::new("w", 8, &[]), "holds strings"),
    ];
    for (tensor, expected) in cases {
        assert_fails(giving(tensor.clone()).import(), &["the initialiser `w`", expected]);
        // One that nothing uses is not read at all.
        assert_eq!(operators(&Model::new(21).initializer(tensor).import().unwrap()), [""; 0]);
    }
}

#[test]
fn absent_inputs_and_outputs_keep_the_others_in_place() {
    let clip = applying(21, &[2], Node::new("Clip", &["x", "", "top"], &["y"]));
    assert_imports(clip.input("top", FLOAT, &[]), &["operandSegmentSizes = array<i32: 1, 0, 1>"]);
    let split = Node::new("Split", &["x", ""], &["", "y", ""]);
    assert_imports(applying(13, &[6], split), &["-> (tensor<2xf32>, tensor<2xf32>, tensor<2xf32>)", "return %0#1"]);
    assert_imports(applying(21, &[2], Node::new("Dropout", &["x"], &["y", ""])), &["-> tensor<2xf32>"]);
}

#[test]
fn old_attributes_become_operands() {
    let unsqueeze = Node::new("Unsqueeze", &["x"], &["y"]).ints("axes", &[0, 2]);
    assert_imports(applying(11, &[3], unsqueeze), &["dense<[0, 2]> : tensor<2xi64>", "-> tensor<1x3x1xf32>"]);
    let pad = Node::new("Pad", &["x"], &["y"]).ints("pads", &[1, 2]).float("value", 0.5);
    let doubles = Model::new(10).input("x", 11, &[3]).node(pad).output("y");
    assert_imports(doubles, &["dense<5.000000e-01> : tensor<f64>", "-> tensor<6xf64>"]);
}

#[test]
fn softmax_flattens_before_opset_13() {
    let softmax = |opset, dims: &[i64]| applying(opset, dims, Node::new("Softmax", &["x"], &["y"])).import().unwrap();
    assert_eq!(operators(&softmax(13, &[2, 3, 4])), ["Softmax"]);
    assert_eq!(operators(&softmax(11, &[2, 3])), ["Softmax"]);
    let old = softmax(11, &[2, 3, 4]);
    assert_eq!(operators(&old), ["Flatten", "Softmax", "Shape", "Reshape"]);
    assert_has(&old.to_string(), &["(tensor<2x12xf32>) -> tensor<2x12xf32>", "-> (tensor<2x3x4xf32> {"]);
}

#[test]
fn all_that_is_unsupported_is_listed_at_once() {
    let model = applying(21, &[2], Node::new("Relu", &["x"], &["y"]).named("tuned").int("speed", 2))
        .node(Node::new("Einsum", &["x"], &["a"]).named("first").string("equation", "i->i"))
        .node(Node::new("Einsum", &["x"], &["b"]))
        .node(Node::new("Relu", &["x"], &["c"]).named("theirs").domain("com.example"));
    let notes = [
        "the operator `Einsum`, in the nodes `first`, `b`",
        "the operator `com.example.Relu`, in the node `theirs`",
        "the attribute `speed` of `Relu`, in the node `tuned`",
    ];
    assert_fails(model.import(), &notes);
}

#[test]
fn a_wrong_graph_is_an_error_that_names_the_node() {
    let cases = [
        (Node::new("Relu", &["z"], &["y"]), "reads `z`, which nothing defines"),
        (Node::new("Relu", &["y"], &["y"]), "depends on that node itself"),
        (Node::new("Relu", &["x"], &["x"]), "defined already"),
        (Node::new("Add", &["x", ""], &["y"]), "needs the input"),
        (Node::new("Relu", &["x", "x"], &["y"]), "has 2 inputs, but can have at most 1"),
        (Node::new("Relu", &["x"], &["y", "z"]), "has 2 outputs, but can have at most 1"),
        (Node::new("Concat", &["x"], &["y"]), "needs the attribute `axis`"),
        (Node::new("Concat", &["x"], &["y"]).string("axis", "0"), "needs `axis` to be an i64"),
    ];
    for (node, expected) in cases {
        assert_fails(applying(21, &[2], node.named("culprit")).import(), &["culprit", expected]);
    }
    assert_fails(Model::new(21).output("y").import(), &["the output `y`, which nothing defines"]);
}

#[test]
fn cut_foreign_and_damaged_files_are_errors() {
    let (context, whole) = (stratir::context(), affine().to_bytes());
    let import = |bytes: &[u8]| onnx::import_bytes(&context, "m.onnx", bytes.to_vec(), None);
    let cut = (0..whole.len()).map(|length| &whole[..length]);
    for bytes in
        cut.chain([&b"module {}\n"[..], b"\x93NUMPY\x01\x00", b"PK\x03\x04", b"version https://git-lfs.example"])
    {
        assert_fails(import(bytes), &["`m.onnx` is not an ONNX model, or is cut short"]);
    }
    for (index, bit) in (0..whole.len()).flat_map(|index| (0..8).map(move |bit| (index, bit))) {
        let mut damaged = whole.clone();
        damaged[index] ^= 1 << bit;
        if let Ok(ir) = import(&damaged) {
            Ir::parse(&context, "again.mlir", ir.to_string()).unwrap();
        }
    }
    assert_fails(onnx::import(&context, Path::new("absent.onnx")), &["cannot read `absent.onnx`"]);
}

#[test]
fn external_data_comes_only_from_the_models_folder() {
    let root = tempfile::tempdir().unwrap();
    let (folder, secret) = (root.path().join("model"), root.path().join("secret"));
    std::fs::create_dir_all(folder.join("data")).unwrap();
    std::fs::write(folder.join("data/w.bin"), [1, 2, 3, 4]).unwrap();
    std::fs::write(&secret, [5, 6]).unwrap();
    let model = |entries: &[(&str, &str)]| giving(Tensor::new("w", 2, &[2]).external(entries));
    let import = |entries: &[(&str, &str)]| onnx::import(&stratir::context(), model(entries).save(&folder));

    let inside = ("location", "data/w.bin");
    assert_has(&import(&[inside]).unwrap().to_string(), &["[1, 2]"]);
    assert_has(&import(&[inside, ("offset", "2"), ("length", "2")]).unwrap().to_string(), &["[3, 4]"]);
    assert_fails(import(&[inside, ("offset", "3")]), &["needs 2 bytes from offset 3", "has only 4"]);
    assert_fails(import(&[inside, ("offset", &u64::MAX.to_string())]), &["has only 4"]);
    assert_fails(import(&[inside, ("offset", "-1")]), &["no count of bytes"]);
    assert_fails(import(&[inside, ("length", "4")]), &["needs 2 bytes, but is said to have 4"]);
    assert_fails(
        import(&[("location", "gone.bin")]),
        &["the initialiser `w` is kept in `gone.bin`", "cannot be found"],
    );
    assert_fails(import(&[("location", "data")]), &["not a plain file"]);
    assert_fails(import(&[]), &["does not say in which"]);
    assert_fails(model(&[inside]).import(), &["no folder"]);
    for location in ["../secret", "data/../../secret", secret.to_str().unwrap()] {
        assert_fails(import(&[("location", location)]), &["only from the model's own folder"]);
    }
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(root.path(), folder.join("out")).unwrap();
        std::os::unix::fs::symlink("data/w.bin", folder.join("in")).unwrap();
        assert_fails(import(&[("location", "out/secret")]), &["a link that leads elsewhere"]);
        assert_has(&import(&[("location", "in")]).unwrap().to_string(), &["[1, 2]"]);
    }
}
