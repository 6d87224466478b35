use stratir::exec::{Engine, Options};
use stratir::prelude::*;

const HELLO: &str = include_str!("../programs/hello.mlir");

fn parse(text: &str) -> Result<Ir> {
    Ir::parse(&crate::context(), "test.mlir", text)
}

fn after(passes: &str, text: &str) -> Result<String> {
    let mut ir = parse(text)?;
    Pipeline::new().add_text(&ir, passes)?.run(&mut ir)?;
    Ok(ir.to_string())
}

#[test]
fn printed_text_parses_again() -> Result<()> {
    let printed = parse(HELLO)?.to_string();
    assert_eq!(parse(&printed)?.to_string(), printed);
    Ok(())
}

#[test]
fn a_number_is_not_a_point() {
    let text = "func.func @f(%x: f64) {
      %p = starter.flip %x
      return
    }";
    let report = parse(text).unwrap_err().to_string();
    assert!(report.contains("test.mlir:2:"), "{report}");
}

#[test]
fn two_flips_cancel() -> Result<()> {
    let text = after("canonicalize", HELLO)?;
    assert_eq!(text.matches("starter.flip").count(), 1);
    Ok(())
}

#[test]
fn a_point_becomes_two_arguments() -> Result<()> {
    let text = after("lower-starter", HELLO)?;
    assert!(text.contains("@length_squared(%arg0: f64, %arg1: f64)"), "{text}");
    Ok(())
}

#[test]
#[allow(unsafe_code, reason = "running compiled code is unsafe")]
fn compiled_code_gives_the_right_number() -> Result<()> {
    let text = "func.func @f(%x: f64, %y: f64) -> f64 {
      %p = starter.make %x, %y
      %flipped = starter.flip %p
      %sum = starter.add %p, %flipped
      %dot = starter.dot %sum, %p
      return %dot : f64
    }";
    // SAFETY: the module has no constructors, and no library is loaded.
    let engine = unsafe { Engine::compile(parse(text)?, &Options::new()) }?;
    let f = engine.function::<(f64, f64), f64>("f")?;
    // SAFETY: the function only does arithmetic.
    assert_eq!(unsafe { f.call(3.0, 4.0) }?, 49.0);
    Ok(())
}
