//! Reading the blobs of `dense_resource`, and the resources that belong to no dialect.

use stratir_ir::{Context, Diagnostic, ExternalResource, ExternalValue, Ir, Name, Resource, Result};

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
    let external: Vec<Vec<_>> = sizes.list(|sizes| {
        let group = name(sizes)?;
        sizes.require(
            group.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
                && group.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_$.".contains(&byte)),
            "a group of resources has a bad name",
        )?;
        sizes.list(|sizes| {
            let (key, kind, value) = entry(sizes)?;
            let value = external_value(context, kind, value, strings)?;
            Ok(ExternalResource { group: Name::new(context, group), key: Name::new(context, key), value })
        })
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
    let mut ir = Ir::new(context);
    ir.external_resources_mut().extend(external.into_iter().flatten());
    Ok((resources, ir))
}

fn blob<'a>(input: &mut Input<'a>) -> Result<(u32, &'a [u8])> {
    let (alignment, size) = (input.narrow()?, input.number()?);
    input.align(alignment)?;
    Ok((alignment, input.take(size)?.rest))
}

fn external_value(context: &Context, kind: u8, mut input: Input, strings: &[&[u8]]) -> Result<ExternalValue> {
    Ok(match kind {
        resource::BOOL => ExternalValue::Bool(input.byte()? != 0),
        resource::STRING => ExternalValue::String(Name::from_bytes(context, input.item(strings, "string")?)),
        resource::BLOB => blob(&mut input).map(|(alignment, bytes)| ExternalValue::Blob(bytes.into(), alignment))?,
        _ => return Err(input.damaged("a resource is of no known kind")),
    })
}
