//! The attributes: all but one are lists of keys and values.

use foldhash::HashSet;
use stratir::prelude::*;

/// One fact about the target: `#dlti.dl_entry<index, 32>` or `#dlti.dl_entry<"dlti.endianness", "big">`.
#[attribute("dlti.dl_entry", verify = verify_entry)]
pub struct Entry {
    /// A string, or a type as an attribute.
    pub key: Attribute,
    /// What is said of it.
    pub value: Attribute,
}

/// How a pointer to a function is aligned: `#dlti.function_pointer_alignment<32, function_dependent = true>`.
#[attribute(
    "dlti.function_pointer_alignment",
    format = "`<` $alignment `,` `function_dependent` `=` $function_dependent `>`"
)]
pub struct FunctionPointerAlignment {
    /// In bits.
    pub alignment: u64,
    /// Whether it is also a multiple of the function's own alignment.
    pub function_dependent: bool,
}

macro_rules! lists {
    ($($(#[$doc:meta])* $list:ident $name:literal $check:expr;)*) => {$(
        $(#[$doc])*
        #[attribute($name, parse = $list::read, print = $list::write, verify = $list::check)]
        pub struct $list {
            /// The entries, each with a key of its own.
            pub entries: Vec<Entry>,
        }

        impl $list {
            /// The value for a key, which is a string or a type as an attribute.
            pub fn get(&self, key: Attribute) -> Option<Attribute> {
                self.entries.iter().find(|entry| entry.key == key).map(|entry| entry.value)
            }

            fn read(parser: &mut Parser) -> Result<Self> {
                Ok(Self { entries: parser.list("<", ">", parse_entry)? })
            }

            fn write(&self, printer: &mut Printer) {
                printer.put("<");
                printer.separated(&self.entries, |printer, entry| printer.put((entry.key, " = ", entry.value)));
                printer.put(">");
            }

            fn check(&self, context: &Context) -> Result<()> {
                has_distinct_keys(&self.entries, context)?;
                $check(&self.entries, context)
            }
        }
    )*};
}

lists! {
    /// How values lie in memory: `#dlti.dl_spec<index = 32, i64 = dense<64> : vector<2xi64>, "dlti.endianness" = "big">`.
    ///
    /// An op has it under the name `dlti.dl_spec`, and it holds for all that is inside. An integer, a float or
    /// `!llvm.struct<()>` has its alignment and its preferred one, in bits. A pointer has its size, those two, and
    /// the width of its offsets.
    Spec "dlti.dl_spec" |_, _| Ok(());
    /// Any facts about the target, perhaps nested: `#dlti.map<"L1" = #dlti.map<"size" = 65536>>`.
    Map "dlti.map" |entries, _| is_filled(entries);
    /// The devices of a system, by name: `#dlti.target_system_spec<"CPU" = #dlti.target_device_spec<"cores" = 8>>`.
    SystemSpec "dlti.target_system_spec" holds_devices;
    /// Facts about one device, by name: `#dlti.target_device_spec<"cores" = 8>`.
    DeviceSpec "dlti.target_device_spec" has_named_entries;
}

fn parse_entry(parser: &mut Parser) -> Result<Entry> {
    let (context, start) = (parser.context(), parser.position());
    let key = parser.attribute()?;
    if let Some(entry) = key.downcast::<Entry>(context) {
        return Ok(entry.clone());
    } else if !is_key(key, context) {
        return Err(parser.error_at(start, "expected a string or a type as the key, or a `#dlti.dl_entry`"));
    }
    parser.expect("=")?;
    Ok(Entry { key, value: parser.attribute()? })
}

fn is_key(key: Attribute, context: &Context) -> bool {
    key.as_name(context).is_some() || key.as_type(context).is_some()
}

fn require(holds: bool, fault: impl FnOnce() -> String) -> Result<()> {
    if holds { Ok(()) } else { Err(Diagnostic::error(fault())) }
}

fn verify_entry(entry: &Entry, context: &Context) -> Result<()> {
    require(is_key(entry.key, context), || format!("a key is a string or a type, not `{}`", entry.key.display(context)))
}

fn has_distinct_keys(entries: &[Entry], context: &Context) -> Result<()> {
    let mut seen = HashSet::default();
    entries.iter().try_for_each(|&Entry { key, .. }| {
        require(key.as_str(context) != Some(""), || "a key cannot be the empty string".into())?;
        require(seen.insert(key), || format!("the key `{}` is there twice", key.display(context)))
    })
}

fn is_filled(entries: &[Entry]) -> Result<()> {
    require(!entries.is_empty(), || "this needs at least one entry".into())
}

fn has_named_entries(entries: &[Entry], context: &Context) -> Result<()> {
    is_filled(entries)?;
    entries.iter().try_for_each(|&Entry { key, .. }| {
        require(key.as_name(context).is_some(), || format!("a key here is a string, not `{}`", key.display(context)))
    })
}

fn holds_devices(entries: &[Entry], context: &Context) -> Result<()> {
    has_named_entries(entries, context)?;
    entries.iter().try_for_each(|&Entry { key, value }| {
        require(DeviceSpec::accepts(context, value), || {
            format!("the device {} needs a `#dlti.target_device_spec`", key.display(context))
        })
    })
}
