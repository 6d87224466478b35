//! A dialect defined, rewritten, converted and lowered with the public API alone.

use stratir::Visibility;
use stratir::dialects::arith;
use stratir::dialects::func::{self, Func};
use stratir::llvm::lower::{LlvmOptions, ToLlvm};
use stratir::passes::Canonicalize;
use stratir::prelude::*;

/// Pairs of integers.
#[dialect(
    "pair",
    ops(Make, Swap, Pick),
    types(Pair),
    attributes(Hint),
    passes(LowerPairs, CountOps),
    inlinable,
    extensions(ToLlvm::new("pair", |conversion, _: LlvmOptions| populate(conversion)))
)]
struct PairDialect;

/// Two values of one type.
#[ty("pair.of", verify = Pair::check)]
struct Pair {
    member: Type,
}

impl Pair {
    fn check(&self, context: &Context) -> Result<()> {
        match self.member.is_signless_integer(context) {
            true => Ok(()),
            false => Err(Diagnostic::error("a pair holds integers")),
        }
    }
}

fn member_of(context: &Context, pair: Type) -> Option<Type> {
    Some(pair.downcast::<Pair>(context)?.member)
}

/// Which half of a pair.
#[enumeration]
enum Side {
    Left,
    Right,
}

/// Advice that nothing follows.
#[attribute("pair.hint", format = "`<` struct(params) `>`", alias = "hint")]
struct Hint {
    side: Side,
    #[default(1)]
    weight: u32,
    note: Option<String>,
}

/// Makes a pair.
#[op("pair.make", traits(Pure), format = "$left `,` $right attr-dict `:` type($left)")]
struct Make {
    left: Operand<SignlessInteger>,
    #[same_type(left)]
    right: Operand<SignlessInteger>,
    hint: Option<Property<Hint>>,
    #[named]
    #[type_from(left, |context, member| Some(Pair { member }.intern(context)))]
    pair: Output<Pair>,
}

/// Exchanges the halves.
#[op("pair.swap", traits(Pure, SameType), format = "$input attr-dict `:` type($input)", canonicalize(cancel_swaps))]
struct Swap {
    input: Operand<Pair>,
    output: Output<Pair>,
}

/// Takes one half.
#[op("pair.pick", traits(Pure), format = "$side `of` $input attr-dict `:` type($input)", fold = fold_pick)]
struct Pick {
    side: Property<Side>,
    input: Operand<Pair>,
    #[type_from(input, member_of)]
    output: Output<SignlessInteger>,
}

fn cancel_swaps(outer: Swap, rewriter: &mut Rewriter) -> Rewrite {
    let inner: Swap = outer.input(rewriter).defined_by(rewriter)?;
    rewriter.replace(outer, [inner.input(rewriter)])
}

fn fold_pick(pick: Pick, ir: &mut Folder) -> Option<Folded> {
    let make: Make = pick.input(ir).defined_by(ir)?;
    Some(make.operand(ir, pick.side(ir) as usize).into())
}

/// A pair becomes its two halves.
fn populate(conversion: &mut Conversion) {
    conversion.types.add_rule(|_, context, ty| {
        member_of(context, ty).map_or(Converted::Pass, |it| Converted::To([it, it][..].into()))
    });
    conversion.patterns.add(|op: Make, rewriter| rewriter.replace_with_groups(op, &[op.operands(rewriter)]));
    conversion.patterns.add(|op: Swap, rewriter| {
        let halves = rewriter.converted_all(&[op.input(rewriter)])?;
        rewriter.replace_with_groups(op, &[[halves[1], halves[0]]])
    });
    conversion.patterns.add(|op: Pick, rewriter| {
        let halves = rewriter.converted_all(&[op.input(rewriter)])?;
        rewriter.replace(op, [halves[op.side(rewriter) as usize]])
    });
}

/// Takes every pair apart.
#[pass("lower-pairs", consumes("pair.make", "pair.swap", "pair.pick"))]
struct LowerPairs;

impl Pass for LowerPairs {
    fn run(&self, op: Op, ir: &mut Ir) -> Result<()> {
        let mut conversion = Conversion::new();
        populate(&mut conversion);
        conversion.convert_structure().forbid_dialect("pair").apply(ir, op)
    }
}

/// Notes on each function how many ops it has, and makes it call a hook that it declares.
#[pass("count-ops", on = Func)]
struct CountOps {
    /// The name of the hook.
    #[default("hook".to_owned())]
    hook_name: String,
}

impl Pass for CountOps {
    fn run(&self, op: Op, ir: &mut Ir) -> Result<()> {
        let Some(entry) = op.region(ir, 0).entry(ir) else { return Ok(()) };
        op.set_attribute(ir, "pair.ops", Attribute::integer(ir, Type::I32, op.descendants(ir).len() as i64));
        let name = Func::declare(&mut Builder::before(ir, op), &self.hook_name, &[], &[]).sym_name(ir);
        let start = InsertionPoint::start(ir, entry);
        func::Call::create(&mut Builder::new(ir, start, Location::UNKNOWN), &[], name, &[]);
        Ok(())
    }
}

fn parse(text: &str) -> Result<Ir> {
    Ir::parse(&stratir::context().with::<PairDialect>(), "pairs.mlir", text)
}

fn after(passes: &str, text: &str) -> String {
    let mut ir = parse(text).unwrap();
    Pipeline::new().add_text(&ir, passes).unwrap().run(&mut ir).unwrap();
    ir.to_string()
}

const SWAPS: &str = r#"#hint = #pair.hint<side = right, note = "why not">
module {
  func.func @f(%arg0: i32, %arg1: i32) -> i32 {
    %pair = pair.make %arg0, %arg1 {hint = #hint} : i32
    %0 = pair.swap %pair : !pair.of<i32>
    %1 = pair.swap %0 : !pair.of<i32>
    %2 = pair.pick right of %1 : !pair.of<i32>
    return %2 : i32
  }
}
"#;

#[test]
fn its_text_round_trips() {
    assert_eq!(parse(SWAPS).unwrap().to_string(), SWAPS);
}

#[test]
fn builders_infer_its_types() {
    let mut ir = Ir::new(&stratir::context().with::<PairDialect>());
    let body = ir.body();
    let mut builder = Builder::at_end(&mut ir, body);
    let (_, entry) = Func::define(&mut builder, "f", &[Type::I32, Type::I32], &[Type::I32]);
    builder.in_block(entry, |b| {
        let make = Make::create(b, entry.argument(b, 0), entry.argument(b, 1));
        make.set_hint(b, Some(Hint { side: Side::Right, weight: 1, note: Some("why not".to_owned()) }));
        let once = Swap::build(b, make.pair(b));
        let twice = Swap::build(b, once);
        let picked = Pick::build(b, Side::Right, twice);
        func::Return::create(b, &[picked]);
    });
    assert_eq!(ir.to_string(), SWAPS);
}

#[test]
fn its_mistakes_are_reported() {
    let message = |text| parse(text).unwrap_err().to_string();
    assert!(message("func.func private @f(!pair.of<f32>)").contains("a pair holds integers"));
    assert!(message("func.func private @f(!pair.off<i32>)").contains("did you mean `of`?"));
    assert!(message("%0 = pair.swop %1 : i32").contains("did you mean `pair.swap`?"));
    assert!(message("%0 = pair.pick lef of %1 : i32").contains("did you mean `left`?"));
    assert!(message("%0 = pair.pick left of %1 : i32").contains("needs `input` to be a `!pair.of`, not `i32`"));
}

#[test]
fn its_patterns_and_folds_join_canonicalize() {
    assert!(after("canonicalize", SWAPS).contains("-> i32 {\n    return %arg1 : i32\n"));
}

#[test]
fn one_type_becomes_two_through_calls_branches_and_loops() {
    let text = "
        func.func private @turn(!pair.of<i8> {my.tag}) -> !pair.of<i8>
        func.func @f(%p: !pair.of<i8>, %n: index, %c: i1) -> i8 {
          %looped = scf.for %i = %n to %n step %n iter_args(%q = %p) -> !pair.of<i8> {
            %turned = func.call @turn(%q) : (!pair.of<i8>) -> !pair.of<i8>
            scf.yield %turned : !pair.of<i8>
          }
          cf.cond_br %c, ^end(%looped : !pair.of<i8>), ^end(%p : !pair.of<i8>)
        ^end(%r: !pair.of<i8>):
          %s = pair.swap %r : !pair.of<i8>
          %left = pair.pick left of %s : !pair.of<i8>
          return %left : i8
        }";
    let expected = "module {
  func.func private @turn(i8 {my.tag}, i8 {my.tag}) -> (i8, i8)
  func.func @f(%arg0: i8, %arg1: i8, %arg2: index, %arg3: i1) -> i8 {
    %0:2 = scf.for %arg4 = %arg2 to %arg2 step %arg2 iter_args(%arg5 = %arg0, %arg6 = %arg1) -> (i8, i8) {
      %3:2 = func.call @turn(%arg5, %arg6) : (i8, i8) -> (i8, i8)
      scf.yield %3#0, %3#1 : i8, i8
    }
    cf.cond_br %arg3, ^bb1(%0#0, %0#1 : i8, i8), ^bb1(%arg0, %arg1 : i8, i8)
  ^bb1(%1: i8, %2: i8):  // 2 preds: ^bb0, ^bb0
    return %2 : i8
  }
}
";
    assert_eq!(after("lower-pairs", text), expected);
}

#[test]
fn its_lowering_joins_the_derived_pipeline() {
    let pipeline = Pipeline::lowering(&parse(SWAPS).unwrap(), "llvm").unwrap().to_string();
    assert!(pipeline.starts_with("builtin.module(lower-pairs,convert-to-llvm"), "{pipeline}");
}

#[test]
fn a_failed_conversion_says_what_is_left_and_why() {
    fn only_wide(op: Swap, rewriter: &mut Rewriter) -> Rewrite {
        rewriter
            .require(member_of(rewriter, op.input(rewriter).ty(rewriter)) == Some(Type::I64), "the pair is narrow")?;
        rewriter.replace(op, [op.input(rewriter)])
    }
    let (mut ir, mut conversion) = (parse(SWAPS).unwrap(), Conversion::new());
    conversion.patterns.add(only_wide);
    let root = ir.root();
    let report = conversion.forbid::<Swap>().apply(&mut ir, root).unwrap_err().to_string();
    for part in ["`pair.swap` is left", "pairs.mlir:5:10", "only_wide` declined: the pair is narrow", "`--lower-pairs`"]
    {
        assert!(report.contains(part), "{part} is not in:\n{report}");
    }
}

#[test]
fn misbehaving_patterns_are_named() {
    fn changes_and_declines(_: Swap, rewriter: &mut Rewriter) -> Rewrite {
        arith::Constant::index(rewriter, 0);
        None
    }
    fn never_settles(op: Swap, rewriter: &mut Rewriter) -> Rewrite {
        let again = Swap::build(rewriter, op.input(rewriter));
        rewriter.replace(op, [again])
    }
    let message = |pattern: &mut Patterns| {
        let mut ir = parse(SWAPS).unwrap();
        let root = ir.root();
        pattern.apply_greedily(&mut ir, root).unwrap_err().message().to_owned()
    };
    assert!(
        message(Patterns::new().add(changes_and_declines))
            .ends_with("changes_and_declines` changed the IR and then declined")
    );
    assert!(message(Patterns::new().add(never_settles)).ends_with("never_settles`"));
}

#[test]
fn a_function_pass_edits_headers_and_adds_declarations_alike_on_any_number_of_threads() {
    let function = |n| {
        format!("func.func @f{n}(%a: i32) -> i32 {{\n{}return %a : i32\n}}\n", "arith.addi %a, %a : i32\n".repeat(n))
    };
    let text: String = (0..100).map(function).collect();
    let [alone, together] = [false, true].map(|threading| {
        let mut ir = parse(&text).unwrap();
        ir.set_threading(threading);
        let mut pipeline = Pipeline::new();
        pipeline.add(CountOps::default()).nest::<Func>().add(Canonicalize::default());
        assert_eq!(pipeline.to_string(), "builtin.module(func.func(count-ops,canonicalize))");
        pipeline.run(&mut ir).unwrap();
        ir
    });
    assert_eq!(alone.to_string(), together.to_string());
    let hook = together.body().first_op(&together).unwrap();
    assert_eq!((hook.visibility(&together), together.body().ops(&together).count()), (Visibility::Private, 101));
    assert!(
        together.to_string().contains("@f99(%arg0: i32) -> i32 attributes {pair.ops = 100 : i32} {\n    call @hook()")
    );
}

#[test]
fn an_interface_can_be_attached_to_an_op_of_another_crate() {
    trait Cost {
        fn cost(&self, ir: &Ir) -> u32;
    }
    impl Cost for arith::MulI {
        fn cost(&self, ir: &Ir) -> u32 {
            self.lhs(ir).ty(ir).integer_width(ir).unwrap()
        }
    }
    let ir = parse("func.func @f(%a: i16) { %b = arith.muli %a, %a : i16\n return }").unwrap();
    ir.attach::<arith::MulI, dyn Cost>(|op| Box::new(op));
    let costs: Vec<_> =
        ir.root().descendants(&ir).iter().map(|op| Some(op.interface::<dyn Cost>(&ir)?.cost(&ir))).collect();
    assert_eq!(costs, [None, Some(16), None]);
}

#[test]
fn a_region_can_be_outlined_and_inlined_again() {
    let text = "func.func @f(%a: i32, %b: i32) -> i32 {
      %r = scf.execute_region -> i32 {
        %sum = arith.addi %b, %a : i32
        scf.yield %sum : i32
      }
      return %r : i32
    }";
    let mut ir = parse(text).unwrap();
    let outlined = ir.root().find_all::<stratir::dialects::scf::ExecuteRegion>(&ir)[0];
    let (body, results) = (Op::region(*outlined, &ir, 0), outlined.result_types(&ir));
    let captured = body.captured_values(&ir);
    let inputs: Vec<_> = captured.iter().map(|value| value.ty(&ir)).collect();

    let module = ir.body();
    let b = &mut Builder::at_end(&mut ir, module);
    let (callee, entry) = Func::define(b, "part", &inputs, &results);
    callee.set_visibility(b, Visibility::Private);
    let mut mapping = Mapping::new();
    mapping.map(&captured, &entry.arguments(b));
    let ops: Vec<_> = body.ops(b).collect();
    let (yielded, rest) = ops.split_last().unwrap();
    b.move_to(InsertionPoint::End(entry));
    rest.iter().for_each(|&op| _ = b.copy(op, &mut mapping));
    func::Return::create(b, &[mapping.value(yielded.operand(b, 0))]);
    b.move_to(InsertionPoint::Before(*outlined));
    let call = func::Call::create(b, &results, callee.sym_name(b), &captured);
    outlined.replace(b, &call.results(b)).unwrap();

    assert!(ir.to_string().contains("call @part(%arg1, %arg0)"), "{ir}");
    assert!(
        after("inline", &ir.to_string()).ends_with("%0 = arith.addi %arg1, %arg0 : i32\n    return %0 : i32\n  }\n}\n")
    );
}
