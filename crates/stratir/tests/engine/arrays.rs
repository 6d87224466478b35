//! `stratir run` with `--input` and `--output-dir`

use std::fs;

use tempfile::TempDir;

use crate::command::{Ran, on_each_backend, run};

struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// Writes a file, and gives the flag that names it.
    fn input(&self, name: &str, dtype: &str, shape: &str, data: &[u8]) -> String {
        let order = if shape.ends_with('F') { "True" } else { "False" };
        let shape = shape.trim_end_matches('F');
        let header = format!("{{'descr': '{dtype}', 'fortran_order': {order}, 'shape': {shape}, }}\n");
        let path = self.0.path().join(format!("{name}.npy"));
        fs::write(&path, [b"\x93NUMPY\x01\x00", &[header.len() as u8, 0][..], header.as_bytes(), data].concat())
            .unwrap();
        format!("--input={name}={}", path.display())
    }

    fn output_flag(&self) -> String {
        format!("--output-dir={}", self.0.path().join("out").display())
    }

    fn outputs(&self) -> Vec<(String, Vec<u64>, Vec<u8>)> {
        let mut paths: Vec<_> = self.0.path().join("out").read_dir().unwrap().map(|it| it.unwrap().path()).collect();
        paths.sort();
        let read = |path: &std::path::PathBuf| {
            let bytes = fs::read(path).unwrap();
            let mut data = &bytes[..];
            let header = npyz::NpyHeader::from_reader(&mut data).unwrap();
            let title = format!("{} {}", path.file_name().unwrap().display(), header.dtype().descr());
            (title, header.shape().to_vec(), data.to_vec())
        };
        paths.iter().map(read).collect()
    }
}

fn identity(ty: &str) -> String {
    format!("func.func @main(%x: {ty}) -> {ty} {{ return %x : {ty} }}")
}

fn floats(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

#[test]
fn every_type_goes_in_and_out_in_either_byte_order() {
    let types = "i1 b1 1 1,i8 i1 1 1,ui8 u1 1 1,si16 i2 2 2,ui32 u4 4 4,index i8 8 8,f16 f2 2 2,f32 f4 4 4,f64 f8 8 8,\
                 complex<f32> c8 8 4,complex<f64> c16 16 8";
    let folder = Folder::new();
    let (mut flags, mut names, mut list, mut expected) = (vec![folder.output_flag()], vec![], vec![], vec![]);
    for row in types.split(',') {
        let [ty, code, size, part] = row.split(' ').collect::<Vec<_>>()[..] else { unreachable!() };
        let (size, part): (u8, usize) = (size.parse().unwrap(), part.parse().unwrap());
        for (ty, order, shape) in [(ty.to_owned(), '<', vec![]), (format!("memref<?x{ty}>"), '>', vec![1])] {
            let data: Vec<u8> = (1..=size).collect();
            let mut stored = data.clone();
            stored.chunks_mut(if order == '>' { part } else { 1 }).for_each(<[u8]>::reverse);
            let (at, tuple) = (names.len(), if shape.is_empty() { "()" } else { "(1,)" });
            flags.push(folder.input(&at.to_string(), &format!("{order}{code}"), tuple, &stored));
            expected.push((format!("{at}.npy '{}{code}'", if size == 1 { '|' } else { '<' }), shape, data));
            names.push(format!("%x{at}"));
            list.push(ty);
        }
    }
    expected.sort();
    let arguments: Vec<_> = names.iter().zip(&list).map(|(name, ty)| format!("{name}: {ty}")).collect();
    let [arguments, names, list] = [arguments, names, list].map(|items| items.join(", "));
    let program = format!("func.func @main({arguments}) -> ({list}) {{ return {names} : {list} }}");
    for ran in on_each_backend(&flags.iter().map(String::as_str).collect::<Vec<_>>(), &program) {
        ran.printed("");
        assert_eq!(folder.outputs(), expected);
    }
}

#[test]
fn any_layout_gets_the_same_elements() {
    let folder = Folder::new();
    let input = folder.input("x", "<f4", "(2, 3)F", &floats(&[1.0, 4.0, 2.0, 5.0, 3.0, -6.5]));
    for ty in ["2x3xf32", "*xf32", "?x3xf32, strided<[-1, 10], offset: 7>", "2x?xf32, strided<[1, ?], offset: ?>"] {
        let ran = run(&[&input, "--repeat=2"], &identity(&format!("memref<{ty}>")));
        ran.printed("memref<2x3xf32>\n[[ 1.0,  2.0,  3.0],\n [ 4.0,  5.0, -6.5]]\n");
    }
    let ran = run(&[&input], &identity("memref<2x3xbf16>"));
    ran.printed("memref<2x3xbf16>\n[[ 1.0,  2.0,  3.0],\n [ 4.0,  5.0, -6.5]]\n");
    run(&[&folder.input("x", "<f4", "(0, 3)", &[])], &identity("memref<?x3xf32>")).printed("memref<0x3xf32>\n[]\n");
    let long = folder.input("x", "|i1", "(2000,)", &[255; 2000]);
    run(&[&long], &identity("memref<?xi8>")).printed("memref<2000xi8>\n[-1, -1, -1, ..., -1, -1, -1]\n");
}

#[test]
fn a_signless_integer_takes_either_sign_and_returns_the_one_asked_for() {
    let program = r#"func.func @main(%x: i8 {stratir.name = "input:0"}) -> (i8, i8 {stratir.unsigned}) {
      return %x, %x : i8, i8
    }"#;
    for name in ["input:0", "x", "%x", "0", "arg0"] {
        run(&[&Folder::new().input(name, "|u1", "()", &[200])], program).printed("-56\n200\n");
    }
}

#[test]
fn each_run_updates_the_original_input() {
    let program = "func.func @main(%step: memref<f32>, %sum: memref<f32>) {
      %x = memref.load %step[] : memref<f32>
      %y = memref.load %sum[] : memref<f32>
      %z = arith.addf %x, %y : f32
      memref.store %z, %sum[] : memref<f32>
      return
    }";
    let folder = Folder::new();
    let [step, sum] = [("step", 2.0), ("sum", 5.0)].map(|(name, x)| folder.input(name, "<f4", "()", &floats(&[x])));
    run(&[&sum, &step, "--repeat=3", &folder.output_flag()], program).printed("");
    assert_eq!(folder.outputs(), [("1.npy '<f4'".to_owned(), vec![], floats(&[7.0]))]);
}

#[test]
fn a_wrong_input_shows_both_sides() {
    let folder = Folder::new();
    let with = |name, dtype, shape, length| -> Ran {
        run(&[&folder.input(name, dtype, shape, &vec![0; length])], &identity("memref<?x2xf32>"))
    };
    with("x", "<f4", "(2,)", 8).failed(1, "`x: memref<?x2xf32>` of @main is given the wrong shape");
    with("x", "<f4", "(2,)", 8).failed(1, "x.npy` holds float32 of shape (2,)");
    with("x", "<f8", "(1, 2)", 16).failed(1, "wrong element type");
    with("y", "<f4", "(1, 2)", 8).failed(1, "its arguments: `x: memref<?x2xf32>`");
    with("x", "<f4", "(1000000000000, 2)", 8).failed(1, "takes 8000000000000 bytes, but it ends after 8");
    with("x", "<U1", "(1, 2)", 8).failed(1, "its elements are '<U1'");
    with("x", "<f4", "(1, 2", 8).failed(1, "is not a `.npy` file");
    let [first, second] = ["x", "0"].map(|name| folder.input(name, "<f4", "()", &[0; 4]));
    run(&[&first, &second], &identity("f32")).failed(1, "is given both");
    run(&[&first], &identity("vector<2xf32>")).failed(1, "no `.npy` file can hold");
    run(&["--input=x.npy"], "").failed(2, "an argument's name, `=` and a file");
}
