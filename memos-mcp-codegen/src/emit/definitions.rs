//! Structs and enums.

use proc_macro2::TokenStream;
use quote::quote;
use serde_json::{Map, Value};

use super::{
    Emitter, Item,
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

    pub fn definition(&self, definition: &Definition) -> Item {
        let (doc, name) = (Doc::new(&definition.doc).comment, ident(&definition.name));
        match &definition.kind {
            Kind::Struct(fields) => {
                let schema = schema(&definition.keywords);
                let fields = fields.iter().map(|field| self.field(field, definition.side));
                Item::in_macro("object", quote!(#doc #schema pub struct #name { #(#fields,)* }))
            }
            Kind::Enum(variants) => {
                let names = variants.iter().map(|(name, _)| ident(name));
                let values = variants.iter().map(|(_, value)| value);
                let variants = quote!(#(#names = #values,)* #[other_values] Other(String),);
                Item::in_macro("string_enum", quote!(#doc pub enum #name { #variants }))
            }
            Kind::Union(variants) => {
                let union = self.union(definition, variants);
                quote!(#doc #union).into()
            }
        }
    }

    fn field(&self, field: &Field, side: Side) -> TokenStream {
        let (name, key, ty) = (ident(&field.name), &field.key, self.ty(&field.ty));
        let mode = match &field.presence {
            Presence::OtherKeys => return quote!(#[other_keys] pub #name: #ty),
            Presence::Optional => None,
            Presence::Required => Some(quote!(required)),
            Presence::IfAbsent(json) => {
                let json = text::json(json);
                Some(quote!(if_absent = #json))
            }
            Presence::OrDefault => Some(quote!(or_default)),
            Presence::OmitDefault => Some(quote!(omit_default)),
            Presence::NeverWritten => Some(quote!(never_written)),
        };
        let json: Vec<_> = (name != key).then(|| quote!(#key)).into_iter().chain(mode).collect();
        let json = (!json.is_empty()).then(|| quote!(#[json(#(#json),*)]));
        let Doc { comment, is_escaped } = Doc::new(&field.doc);
        let mut keywords = field.keywords.clone();
        if is_escaped {
            keywords.insert("description".into(), field.doc.as_str().into());
        }
        if field.unlisted {
            keywords.insert("x-unlisted".into(), true.into());
        }
        // A reply's schema promises little. This keeps a secret out of records.
        let schema = match side {
            Side::Request => schema(&keywords),
            Side::Reply => field.is_secret.then(|| quote!(#[schema = r#"{"format":"password"}"#])),
        };
        quote!(#comment #json #schema pub #name: #ty)
    }

    fn union(&self, definition: &Definition, variants: &[Field]) -> TokenStream {
        let name = ident(&definition.name);
        let first = variants.first().map(|variant| ident(&variant.name));
        let is_request = definition.side == Side::Request;
        let variants = variants.iter().map(|variant| {
            let keywords = text::object(&variant.keywords).filter(|_| is_request);
            let schemars =
                keywords.map(|it| quote!(#[schemars(transform = support::keywords(#it))]));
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

fn schema(keywords: &Map<String, Value>) -> Option<TokenStream> {
    text::object(keywords).map(|keywords| quote!(#[schema = #keywords]))
}
