//! Reading the blobs of `dense_resource`, and the resources that belong to no dialect.

use std::fmt::Write;

use stratir_ir::{Attribute, Context, Diagnostic, Ir, Name, Resource, Result};

use super::identifier;
use crate::format::resource;
use crate::wire::Input;

/// Gives the builtin dialect's resources, and an empty module that carries the external ones.
pub(super) fn read(
    context: &Context,
    mut sizes: Input,
    mut data: Input,
    strings: &[&[u8]],
    dialects: &[&str],
) -> Result<(Vec<Resource>, Ir)> {
    let name = |input: &mut Input| input.number().and_then(|index| identifier(input, strings, index));
    let mut entry = |sizes: &mut Input| {
        let (key, size, kind) = (name(sizes)?, sizes.number()?, sizes.byte()?);
        Ok((key, kind, data.take(size)?))
    };
    let external: Vec<_> = sizes.list(|sizes| {
        let group = name(sizes)?;
        sizes.require(
            group.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_$.".contains(&byte)),
            "a group of resources has a bad name",
        )?;
        let entries: Vec<_> = sizes.list(|sizes| {
            let (key, kind, value) = entry(sizes)?;
            let key = Attribute::string(context, key).display(context);
            Ok(format!("{key}: {}", external_value(context, kind, value, strings)?))
        })?;
        Ok(format!("{group}: {{{}}}", entries.join(", ")))
    })?;
    let mut resources = Vec::new();
    while !sizes.rest.is_empty() {
        let dialect = *sizes.item(dialects, "dialect")?;
        if dialect != "builtin" {
            return Err(Diagnostic::error(format!(
                "`{dialect}` has resources here, which only the builtin dialect can have"
            )));
        }
        for _ in 0..sizes.count()? {
            let (key, kind, mut value) = entry(&mut sizes)?;
            let resource = Resource::new(key);
            if !value.rest.is_empty() {
                value.require(kind == resource::BLOB, "a builtin resource is not a blob")?;
                match blob(&mut value)? {
                    (_, []) => {}
                    (alignment, bytes) => resource.set(bytes.into(), alignment),
                }
            }
            resources.push(resource);
        }
    }
    let text = format!("{{-# external_resources: {{{}}} #-}}", external.join(", "));
    Ok((resources, Ir::parse(context, "<external resources>", text)?))
}

fn blob<'a>(input: &mut Input<'a>) -> Result<(u32, &'a [u8])> {
    let (alignment, size) = (input.narrow()?, input.number()?);
    input.align(alignment)?;
    Ok((alignment, input.take(size)?.rest))
}

/// The value as it is spelt in text, which is how the IR keeps it.
fn external_value(context: &Context, kind: u8, mut input: Input, strings: &[&[u8]]) -> Result<String> {
    Ok(match kind {
        resource::BOOL => (input.byte()? != 0).to_string(),
        resource::STRING => {
            Name::from_bytes(context, input.item(strings, "string")?).attribute().display(context).to_string()
        }
        resource::BLOB => {
            let (alignment, bytes) = blob(&mut input)?;
            let mut text = "\"0x".to_owned();
            alignment.to_le_bytes().iter().chain(bytes).for_each(|byte| _ = write!(text, "{byte:02X}"));
            text + "\""
        }
        _ => return Err(input.damaged("a resource is of no known kind")),
    })
}
