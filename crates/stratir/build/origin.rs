//! Telling from a package's folder where Cargo fetched it. Cargo tells a build script nothing of that.

use std::fs;
use std::path::Path;

/// The TOML keys of a dependency that fetches the package again, unless the folder is the user's own.
pub fn remote(package: &Path, version: &str) -> Option<String> {
    git(package).or_else(|| package.join("Cargo.toml.orig").exists().then(|| format!("version = \"{version}\"")))
}

/// Cargo checks a commit out to `git/checkouts/REPOSITORY/SHORT_ID`, from the clone `git/db/REPOSITORY`.
fn git(package: &Path) -> Option<String> {
    let is_checkout = |folder: &&Path| folder.ancestors().nth(2).is_some_and(|all| all.ends_with("git/checkouts"));
    let checkout = package.ancestors().find(is_checkout)?;
    let (short_id, repository) = (checkout.file_name()?.to_str()?, checkout.parent()?.file_name()?);
    let fetched =
        fs::read_to_string(checkout.ancestors().nth(3)?.join("db").join(repository).join("FETCH_HEAD")).ok()?;
    // Each line is `ID<tab>FLAG<tab>URL`, with `'NAME' of ` before the URL for anything but `HEAD`.
    let line = fetched.lines().find(|line| line.starts_with(short_id)).or(fetched.lines().next())?;
    let (id, description) = (line.split('\t').next()?, line.splitn(3, '\t').nth(2)?);
    let url = description.split_once("' of ").map_or(description, |(_, url)| url);
    Some(format!("git = {url:?}, rev = {:?}", if id.starts_with(short_id) { id } else { short_id }))
}
