//! The macro that generated structs are written in.

/// Defines a struct that is a JSON object, with `Debug`, `Clone`, `Default`, `PartialEq`,
/// `Serialize`, `Deserialize` and `JsonSchema`.
///
/// A field is an `Option` or a `Nullable`, under its own name, unless an attribute says otherwise:
///
/// | Attribute | Meaning |
/// |---|---|
/// | `#[json("key")]` | Its key. One of the next five can follow it, or stand alone. |
/// | `#[json(required)]` | It must be given. |
/// | `#[json(if_absent = "JSON")]` | This is written when it is empty. |
/// | `#[json(or_default)]` | Null or absence is read as its type's default. |
/// | `#[json(omit_default)]` | The same, and that default is not written. |
/// | `#[json(never_written)]` | It is only read. |
/// | `#[schema = "JSON"]` | Keywords that its schema has beyond its type's. A struct can have it too. |
/// | `#[other_keys]` | The last field takes the keys that no other has. Without one they are refused. |
///
/// ```
/// memos_mcp_tools::object! {
///     pub struct Loan {
///         #[json(required)]
///         pub book: String,
///         /// How long it is lent.
///         #[json("dayCount")]
///         #[schema = r#"{"maximum":30}"#]
///         pub days: Option<i32>,
///     }
/// }
///
/// let loan: Loan = serde_json::from_str(r#"{"book": "Emma", "dayCount": 7}"#)?;
/// assert_eq!(loan.days, Some(7));
/// # Ok::<(), serde_json::Error>(())
/// ```
#[doc(hidden)]
#[macro_export]
macro_rules! object {
    (
        $(#[doc = $about:literal])*
        $(#[schema = $own_keywords:literal])?
        pub struct $name:ident {
            $(
                $(#[doc = $doc:literal])*
                $(#[json($($key:literal $(,)?)? $($mode:ident $(= $json:literal)?)?)])?
                $(#[schema = $keywords:literal])?
                pub $field:ident: $ty:ty,
            )*
            $(#[other_keys] pub $others:ident: $others_ty:ty,)?
        }
    ) => {
        $(#[doc = $about])*
        #[derive(Debug, Clone, Default, PartialEq)]
        pub struct $name {
            $($(#[doc = $doc])* pub $field: $ty,)*
            $(
                /// The keys that no other field has.
                pub $others: $others_ty,
            )?
        }

        impl $crate::support::fields::Struct for $name {
            // The first of a key, if it is given, and the field's name.
            const KEYS: &'static [&'static str] = &[$([$($($key,)?)? stringify!($field)][0]),*];

            fn read<'de, A: $crate::serde::de::MapAccess<'de>>(&mut self, map: A) -> Result<(), A::Error> {
                $crate::support::fields::read_entries(
                    map,
                    Self::KEYS,
                    &mut [$(&mut $crate::support::fields::optional(&mut self.$field) $($(.$mode($($json)?))?)?),*],
                    &mut $crate::object!(@or_closed $(self.$others)?),
                )
            }
        }

        impl<'de> $crate::serde::Deserialize<'de> for $name {
            fn deserialize<D: $crate::serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                $crate::support::fields::read(from)
            }
        }

        impl $crate::serde::Serialize for $name {
            fn serialize<S: $crate::serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                $crate::support::fields::write(
                    to,
                    <Self as $crate::support::fields::Struct>::KEYS,
                    &[$(&$crate::support::fields::optional(&self.$field) $($(.$mode($($json)?))?)?),*],
                    &$crate::object!(@or_closed $(self.$others)?),
                )
            }
        }

        impl $crate::schemars::JsonSchema for $name {
            fn schema_name() -> ::std::borrow::Cow<'static, str> {
                ::std::borrow::Cow::Borrowed(stringify!($name))
            }

            fn schema_id() -> ::std::borrow::Cow<'static, str> {
                ::std::borrow::Cow::Borrowed(concat!(module_path!(), "::", stringify!($name)))
            }

            fn json_schema(generator: &mut $crate::schemars::SchemaGenerator) -> $crate::schemars::Schema {
                $crate::support::fields::schema(
                    generator,
                    concat!($($about, "\n"),*),
                    concat!($($own_keywords)?),
                    <Self as $crate::support::fields::Struct>::KEYS,
                    &[$($crate::support::fields::Described {
                        mode: stringify!($($($mode)?)?),
                        doc: concat!($($doc, "\n"),*),
                        keywords: concat!($($keywords)?),
                        of_type: $crate::schemars::SchemaGenerator::subschema_for::<$ty>,
                    }),*],
                    &[$(<$others_ty as $crate::schemars::JsonSchema>::json_schema)?],
                )
            }
        }
    };
    (@or_closed) => { $crate::support::fields::Closed };
    (@or_closed $others:expr) => { $others };
}
