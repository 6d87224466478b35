//! The intrinsics that give hints, stop the program, or make up coroutines.

use stratir::prelude::*;

use super::syntax::{Double, Properties};
use super::table::*;
use crate::dialect::constraints::*;
use crate::dialect::syntax::Bundles;
use crate::dialect::{Pointer, Token, verify};

intrinsics! {
    [format = "$cond `` custom<Bundles>($op_bundle_operands, type($op_bundle_operands), $op_bundle_sizes,
        $op_bundle_tags) `:` type($cond) attr-dict", verify = verify::bundles]
    {
        cond: Operand<I1>,
        op_bundle_operands: Vec<Operand<Compatible>>,
        #[default(Vec::new())] op_bundle_sizes: Property<Vec<i32>>,
        op_bundle_tags: Option<Property<ArrayOf<Name>>>,
    }
    (PLAIN) {
        Assume "assume" => "Promises that a condition holds, and what its bundles say, such as `\"align\"(%p, %n)`.";
    }

    [traits(Pure, SameType), format = "$val `,` $expected attr-dict `:` type($val)"]
    { val: Operand<SignlessInteger>, expected: Operand<SignlessInteger>, res: Output<SignlessInteger> }
    (overloaded(&[Argument(0)])) {
        Expect "expect" => "Its first operand, with the hint that this usually equals the second.";
    }

    [traits(Pure, SameType), format = "$val `,` $expected `,` $prob attr-dict `:` type($val)"]
    {
        val: Operand<SignlessInteger>,
        expected: Operand<SignlessInteger>,
        prob: Property<Double>,
        res: Output<SignlessInteger>,
    }
    (overloaded(&[Argument(0)]).then(&["prob"])) {
        ExpectWithProbability "expect.with.probability"
            => "Its first operand, with a hint of how often this equals the second.";
    }

    [traits(Pure, SameType), format = "$input attr-dict `:` type($input)"]
    { input: Operand<AnyType>, res: Output<AnyType> }
    (overloaded(&[Argument(0)])) {
        SsaCopy "ssa.copy" => "Its operand, under a new name.";
    }

    [traits(Pure)]
    { val: Operand<Compatible>, #[inferred] res: Output<I1> }
    (overloaded(&[Argument(0)])) {
        IsConstant "is.constant" => "Whether the optimiser could tell that a value is a constant.";
    }

    [traits()]
    {
        val: Operand<Pointer>,
        annotation: Operand<Pointer>,
        #[same_type(annotation)] file_name: Operand<Pointer>,
        line: Operand<I32>,
        #[same_type(annotation)] attr: Operand<Pointer>,
    }
    (overloaded(&[Argument(0), Argument(1)])) {
        VarAnnotation "var.annotation" => "Attaches a string and a source line to a variable.";
    }

    [traits()]
    {
        ptr: Operand<Pointer>,
        annotation: Operand<Pointer>,
        #[same_type(annotation)] file_name: Operand<Pointer>,
        line: Operand<I32>,
        #[same_type(annotation)] attr: Operand<Pointer>,
        #[same_type(ptr)] res: Output<Pointer>,
    }
    (overloaded(&[Returned, Argument(2)])) {
        PtrAnnotation "ptr.annotation" => "A pointer, with a string and a source line attached.";
    }

    [traits()]
    {
        integer: Operand<SignlessInteger>,
        annotation: Operand<Pointer>,
        #[same_type(annotation)] file_name: Operand<Pointer>,
        line: Operand<I32>,
        #[same_type(integer)] res: Output<SignlessInteger>,
    }
    (overloaded(&[Returned, Argument(2)])) {
        Annotation "annotation" => "An integer, with a string and a source line attached.";
    }

    [format = "attr-dict"]
    {}
    (PLAIN) {
        Trap "trap" => "Ends the program abnormally.";
        DebugTrap "debugtrap" => "Stops in the debugger.";
    }

    [format = "`` custom<Properties>($failure_kind) attr-dict"]
    { #[name("failureKind")] failure_kind: Property<i8> }
    (PLAIN.then(&["failureKind"])) {
        UBSanTrap "ubsantrap" => "Ends the program abnormally, with a code for the check that failed.";
    }

    [format = "$type_info attr-dict `:` functional-type(operands, results)"]
    { type_info: Operand<Pointer>, res: Output<Compatible> }
    (overloaded(&[Argument(0)])) {
        EhTypeidFor "eh.typeid.for" => "The number by which a landing pad reports this type of exception.";
    }

    [format = "$align `,` $promise `,` $coroaddr `,` $fnaddrs attr-dict `:` functional-type(operands, results)"]
    {
        align: Operand<I32>,
        promise: Operand<Pointer>,
        coroaddr: Operand<Pointer>,
        fnaddrs: Operand<Pointer>,
        res: Output<Compatible>,
    }
    (PLAIN) {
        CoroId "coro.id" => "A token that stands for the coroutine.";
    }

    [format = "$token `,` $mem attr-dict `:` functional-type(operands, results)"]
    { token: Operand<Token>, mem: Operand<Pointer>, res: Output<Compatible> }
    (PLAIN) {
        CoroBegin "coro.begin" => "Sets up the coroutine's frame in some memory, and gives its handle.";
    }

    [format = "attr-dict `:` type($res)"]
    { res: Output<Compatible> }
    (overloaded(&[Returned])) {
        CoroSize "coro.size" => "The size of the coroutine's frame.";
        CoroAlign "coro.align" => "The alignment of the coroutine's frame.";
    }

    [format = "$handle attr-dict `:` functional-type(operands, results)"]
    { handle: Operand<Pointer>, res: Output<Compatible> }
    (PLAIN) {
        CoroSave "coro.save" => "Marks the point from which the coroutine counts as suspended.";
    }

    [format = "$save `,` $is_final attr-dict `:` type($res)"]
    { save: Operand<Token>, is_final: Operand<I1>, res: Output<Compatible> }
    (PLAIN) {
        CoroSuspend "coro.suspend" => "Suspends, and gives -1 then, 0 when resumed, and 1 when destroyed.";
    }

    [format = "$handle `,` $unwind `,` $retvals attr-dict `:` functional-type(operands, results)"]
    { handle: Operand<Pointer>, unwind: Operand<I1>, retvals: Operand<Token>, res: Output<Compatible> }
    (PLAIN) {
        CoroEnd "coro.end" => "Marks where the coroutine returns to whoever resumed it.";
    }

    [format = "$id `,` $handle attr-dict `:` functional-type(operands, results)"]
    { id: Operand<Token>, handle: Operand<Pointer>, res: Output<Compatible> }
    (PLAIN) {
        CoroFree "coro.free" => "The memory of the frame, or null if it need not be freed.";
    }

    [format = "$handle attr-dict `:` type($handle)"]
    { handle: Operand<Pointer> }
    (PLAIN) {
        CoroResume "coro.resume" => "Runs a suspended coroutine until it next suspends.";
    }

    [format = "$handle `,` $align `,` $from attr-dict `:` functional-type(operands, results)"]
    { handle: Operand<Pointer>, align: Operand<I32>, from: Operand<I1>, res: Output<Pointer> }
    (PLAIN) {
        CoroPromise "coro.promise" => "The promise of a coroutine; or, if `from` is set, the reverse.";
    }
}

impl Assume {
    /// Promises `condition`, with one bundle such as `"align"(%pointer, %alignment)`.
    #[track_caller]
    pub(crate) fn with_bundle(builder: &mut impl Build, condition: Value, tag: &str, operands: &[Value]) -> Self {
        let (op, tag) = (Self::create(builder, condition, operands), Name::new(builder, tag));
        op.set_op_bundle_sizes(builder, vec![operands.len() as i32]);
        op.set_op_bundle_tags(builder, Some(vec![tag]));
        op
    }
}
