//! The macros that generated code and its users call.

/// Includes the module that `memos_mcp_codegen::build` wrote, or the one of the given file name.
#[macro_export]
macro_rules! include_tools {
    () => {
        $crate::include_tools!("tools.rs");
    };
    ($file_name:literal) => {
        include!(concat!(env!("OUT_DIR"), "/", $file_name));
    };
}

/// Defines an enum of strings. The schema lists only the named ones, so arguments are held to them
/// while a reply may bring a new one.
#[doc(hidden)]
#[macro_export]
macro_rules! string_enum {
    (
        $(#[doc = $about:literal])*
        pub enum $name:ident {
            $($variant:ident = $value:literal,)*
            #[other_values] Other(String),
        }
    ) => {
        $(#[doc = $about])*
        #[derive(Debug, Clone, PartialEq, Eq, Hash)]
        pub enum $name {
            $($variant,)*
            /// A value that the document does not list.
            Other(String),
        }

        impl $name {
            /// The value on the wire.
            pub fn as_str(&self) -> &str {
                match self {
                    $(Self::$variant => $value,)*
                    Self::Other(value) => value,
                }
            }
        }

        impl ::core::convert::From<&str> for $name {
            fn from(value: &str) -> Self {
                match value {
                    $($value => Self::$variant,)*
                    other => Self::Other(other.into()),
                }
            }
        }

        /// The empty string, so that a field which was forgotten chooses nothing.
        impl ::core::default::Default for $name {
            fn default() -> Self {
                Self::from("")
            }
        }

        impl ::core::fmt::Display for $name {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl $crate::serde::Serialize for $name {
            fn serialize<S: $crate::serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                to.serialize_str(self.as_str())
            }
        }

        impl<'de> $crate::serde::Deserialize<'de> for $name {
            fn deserialize<D: $crate::serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                $crate::support::read_word(from)
            }
        }

        impl $crate::schemars::JsonSchema for $name {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> ::std::borrow::Cow<'static, str> {
                concat!(module_path!(), "::", stringify!($name)).into()
            }

            fn json_schema(_: &mut $crate::schemars::SchemaGenerator) -> $crate::schemars::Schema {
                $crate::support::words_schema(&[$($value),*])
            }
        }
    };
}
