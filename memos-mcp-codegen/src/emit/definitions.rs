//! Structs and enums.

use proc_macro2::TokenStream;
use quote::quote;

use super::{
    Emitter,
    text::{self, Doc, ident},
};
use crate::model::{Definition, Field, Kind, Presence, Side, Type};

impl Emitter<'_> {
    pub fn ty(&self, ty: &Type) -> TokenStream {
        let generic = |outer: TokenStream, inner: &Type| {
            let inner = self.ty(inner);
            quote!(#outer<#inner>)
        };
        match ty {
            Type::Bool => quote!(bool),
            Type::I32 => quote!(i32),
            Type::I64 => quote!(i64),
            Type::U64 => quote!(u64),
            Type::Float => quote!(support::Float),
            Type::Number => quote!(support::Number),
            Type::String => quote!(String),
            Type::File => quote!(support::File),
            Type::Value | Type::Flawed(_) => quote!(support::Value),
            Type::Empty => quote!(rt::Empty),
            Type::Media => quote!(rt::Media),
            Type::Undescribed => quote!(support::Undescribed),
            Type::Omitted => quote!(support::Omitted),
            Type::Refused => quote!(support::Refused),
            Type::Extra => quote!(support::Extra),
            Type::Named(id) => {
                let name = ident(&self.model.definitions[id.0].name);
                quote!(#name)
            }
            Type::Boxed(id) => generic(quote!(Box), &Type::Named(*id)),
            Type::List(inner) => generic(quote!(Vec), inner),
            Type::Map(inner) if matches!(**inner, Type::Value) => quote!(support::Object),
            Type::Map(inner) => generic(quote!(support::Map), inner),
            Type::Option(inner) => generic(quote!(Option), inner),
            Type::Nullable(inner) => generic(quote!(support::Nullable), inner),
        }
    }

    pub fn definition(&self, definition: &Definition) -> TokenStream {
        let doc = Doc::new(&definition.doc).comment;
        let item = match &definition.kind {
            Kind::Struct(fields) => self.structure(definition, fields),
            Kind::Union(variants) => self.union(definition, variants),
            Kind::Enum(variants) => enumeration(definition, variants),
        };
        quote!(#doc #item)
    }

    fn structure(&self, definition: &Definition, fields: &[Field]) -> TokenStream {
        let name = ident(&definition.name);
        let matching =
            |key: fn(&str) -> String| fields.iter().filter(|f| key(&f.name) == f.key).count();
        let is_camel = matching(camel_case) > matching(str::to_owned);
        let rename = is_camel.then(|| quote!(, rename_all = "camelCase"));
        let is_closed = fields.iter().all(|field| field.presence != Presence::Flattened);
        let deny = is_closed.then(|| quote!(, deny_unknown_fields));
        let keywords = text::members(&definition.keywords);
        let keywords = (!definition.keywords.is_empty())
            .then(|| quote!(, transform = support::keywords(#keywords)));
        let listed = listed_fields(fields);
        let fields = fields.iter().map(|field| self.field(field, definition.side, is_camel));
        quote! {
            #[derive(Debug, Clone, Default, PartialEq, JsonSchema)]
            #[schemars(crate = "rt::schemars" #rename #deny #keywords)]
            pub struct #name { #(#fields,)* }
            rt::fields!(#name #listed);
        }
    }

    fn field(&self, field: &Field, side: Side, is_camel: bool) -> TokenStream {
        let Field { name, key, .. } = field;
        let is_dropped = matches!(field.ty, Type::Omitted | Type::Refused);
        let mut serde = Vec::new();
        let implied = if is_camel { camel_case(name) } else { name.clone() };
        if implied != *key && field.presence != Presence::Flattened {
            serde.push(quote!(rename = #key));
        }
        // Only schemars reads these. `fields!` says how the field is read and written.
        serde.extend(match (&field.presence, side) {
            (Presence::Required, _) => None,
            (Presence::Optional, Side::Request) if matches!(field.ty, Type::Option(_)) => None,
            (Presence::Optional, Side::Reply) => {
                Some(quote!(skip_serializing_if = "Option::is_none"))
            }
            (Presence::Optional | Presence::Defaulted(_) | Presence::Kept, _) => {
                Some(quote!(default))
            }
            (Presence::Plain, _) => Some(quote!(default, skip_serializing_if = "is_unset")),
            (Presence::Dropped, _) => Some(quote!(default, skip_serializing)),
            (Presence::Flattened, _) if is_dropped => Some(quote!(flatten, skip_serializing)),
            (Presence::Flattened, _) => Some(quote!(flatten)),
        });
        let serde = (!serde.is_empty()).then(|| quote!(#[serde(#(#serde),*)]));
        let hidden = is_dropped.then(|| quote!(#[doc(hidden)]));
        let Doc { comment, is_escaped } = Doc::new(&field.doc);
        let schemars = match (side, &field.presence) {
            (Side::Request, _) => schemars(field, is_escaped),
            (Side::Reply, Presence::Flattened) if is_dropped => Some(quote!(#[schemars(skip)])),
            (Side::Reply, _) => None,
        };
        let (name, ty) = (ident(name), self.ty(&field.ty));
        quote!(#comment #hidden #serde #schemars pub #name: #ty)
    }

    fn union(&self, definition: &Definition, variants: &[Field]) -> TokenStream {
        let name = ident(&definition.name);
        let first = variants.first().map(|variant| ident(&variant.name));
        let is_request = definition.side == Side::Request;
        let variants = variants.iter().map(|variant| {
            let schemars = is_request.then(|| schemars(variant, false));
            let (name, ty) = (ident(&variant.name), self.ty(&variant.ty));
            quote!(#schemars #name(#ty))
        });
        let dropped = if is_request { Vec::new() } else { self.model.dropped_below(definition) };
        let reader = format!("{name}::read_other");
        let filter = (!dropped.is_empty()).then(|| quote!(#[serde(deserialize_with = #reader)]));
        let other = (!is_request).then(|| quote!(Other(#filter support::Value),));
        let read_other = filter.is_some().then(|| {
            quote! {
                impl #name {
                    fn read_other<'de, D: serde::Deserializer<'de>>(from: D) -> Result<support::Value, D::Error> {
                        support::without(&[#(#dropped),*], from)
                    }
                }
            }
        });
        quote! {
            #[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
            #[serde(crate = "rt::serde", untagged)]
            #[schemars(crate = "rt::schemars")]
            pub enum #name { #(#variants,)* #other }
            impl Default for #name {
                fn default() -> Self { Self::#first(Default::default()) }
            }
            #read_other
        }
    }
}

/// The arguments of `fields!` after the struct's name.
fn listed_fields(fields: &[Field]) -> TokenStream {
    let listed = fields.iter().filter_map(|field| {
        let (name, key) = (ident(&field.name), &field.key);
        Some(match &field.presence {
            Presence::Required => quote!(#name: required(#key)),
            Presence::Optional => quote!(#name: optional(#key)),
            Presence::Defaulted(json) => {
                let json = text::json(json);
                quote!(#name: defaulted(#key, #json))
            }
            Presence::Plain => quote!(#name: plain(#key)),
            Presence::Kept => quote!(#name: kept(#key)),
            Presence::Dropped => quote!(#name: dropped(#key)),
            Presence::Flattened => return None,
        })
    });
    let others = fields.iter().filter(|field| field.presence == Presence::Flattened);
    let others = others.map(|field| ident(&field.name));
    quote!({ #(#listed),* } #(#others)*)
}

fn schemars(field: &Field, restate_words: bool) -> Option<TokenStream> {
    let mut parts = Vec::new();
    if restate_words {
        let words = &field.doc;
        parts.push(quote!(description = #words));
    }
    if !field.keywords.is_empty() {
        let keywords = text::members(&field.keywords);
        parts.push(quote!(transform = support::keywords(#keywords)));
    }
    if field.unlisted {
        parts.push(quote!(transform = support::unlisted));
    }
    (!parts.is_empty()).then(|| quote!(#[schemars(#(#parts),*)]))
}

fn enumeration(definition: &Definition, variants: &[(String, String)]) -> TokenStream {
    let name = ident(&definition.name);
    let names: Vec<_> = variants.iter().map(|(name, _)| ident(name)).collect();
    let values = variants.iter().map(|(_, value)| value);
    quote! {
        #[derive(Debug, Clone, PartialEq, Eq, Hash)]
        pub enum #name {
            #(#names,)*
            /// A value that the document does not list.
            Other(String),
        }
        rt::string_enum!(#name #(, #names = #values)*);
    }
}

/// What serde's `rename_all = "camelCase"` makes of a field's name.
fn camel_case(snake: &str) -> String {
    let mut camel = String::with_capacity(snake.len());
    let mut starts_word = false;
    for letter in snake.chars() {
        if letter != '_' {
            camel.push(if starts_word { letter.to_ascii_uppercase() } else { letter });
        }
        starts_word = letter == '_';
    }
    camel
}
