//! What a user is told about a wrong definition.

use proc_macro2::TokenStream;
use quote::quote;

use crate::arguments::Arguments;

fn complaint(arguments: TokenStream, item: TokenStream) -> String {
    let mut arguments: Arguments = syn::parse2(arguments).unwrap();
    let outcome = crate::op::generate(&mut arguments, syn::parse2(item).unwrap()).and_then(|_| arguments.finish());
    outcome.unwrap_err().to_string()
}

fn about_format(format: &str) -> String {
    let item = quote!(
        struct Negate {
            input: Operand<AnyType>,
            extra: Option<Operand<AnyType>>,
            output: Output<AnyType>,
        }
    );
    complaint(quote!("my.negate", format = #format), item)
}

#[test]
fn a_wrong_format_gets_a_caret_under_the_fault() {
    let expected = "the op has no field `inptu`; did you mean `input`?\n  `(` $inptu `)` attr-dict\n      ^^^^^^";
    assert_eq!(about_format("`(` $inptu `)` attr-dict"), expected);
    let expected = "unknown directive `attr-dic`; did you mean `attr-dict`?\n  $extra attr-dic\n         ^^^^^^^^";
    assert_eq!(about_format("$input\n$extra attr-dic"), expected);
}

#[test]
fn a_format_must_be_able_to_round_trip() {
    for (format, cause) in [
        ("$input $extra", "the format needs `attr-dict`"),
        ("$input attr-dict", "the format does not show `$extra`"),
        ("$input $input attr-dict", "`input` is shown twice"),
        ("$output attr-dict", "a result can only appear inside `type(…)`"),
        ("$input (`,` $extra)? attr-dict", "an optional group needs one anchor"),
        ("($input^)? $extra attr-dict", "`input` is always there"),
        ("$input `, ` $extra attr-dict", "a literal is one keyword or one punctuation mark"),
        ("type($input", "expected `)`"),
    ] {
        assert!(about_format(format).starts_with(cause), "{format}: {}", about_format(format));
    }
}

#[test]
fn a_misspelt_argument_or_mark_gets_the_nearest() {
    let message = complaint(
        quote!("my.op", verfy = check),
        quote!(
            struct Op {}
        ),
    );
    assert_eq!(message, "`verfy` is not expected here; did you mean `verify`?");
    let message = complaint(
        quote!("my.op"),
        quote!(
            struct Op {
                #[read]
                source: Operand<AnyType>,
            }
        ),
    );
    assert_eq!(message, "`read` is not expected here; did you mean `reads`?");
}
