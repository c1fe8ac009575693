//! The tables that say where a tool's arguments go on the wire.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

use super::{
    Emitter,
    text::{self, ident},
};
use crate::{
    api::{Content, Encoding, JSON, Location, Part, Place, Scheme, Spelling},
    model::{Body, By, Endpoint, Lookup, Mask, Paging, Parameter, ReadWith, Steps, Tool},
};

impl<'m> Emitter<'m> {
    pub fn endpoint(&mut self, tool: &'m Tool) -> TokenStream {
        let endpoint = &tool.endpoint;
        let Endpoint { method, path, accept, .. } = endpoint;
        let mut fields = Vec::new();
        if !endpoint.parameters.is_empty() {
            let parameters = endpoint.parameters.iter().map(parameter);
            fields.push(quote!(parameters: &[#(#parameters),*]));
        }
        fields.extend(endpoint.body.as_ref().map(body).map(|body| quote!(body: Some(#body))));
        if accept != JSON {
            fields.push(quote!(accept: #accept));
        }
        if !endpoint.security.is_empty() {
            let table = security_table(self.security.insert_full(&endpoint.security).0);
            fields.push(quote!(security: #table));
        }
        for (name, table) in [("defaults", &endpoint.defaults), ("fills", &endpoint.fills)] {
            let (name, pairs) = (ident(name), pairs(table));
            fields.extend((!table.is_empty()).then(|| quote!(#name: #pairs)));
        }
        if let Some(Mask { argument, implies }) = &endpoint.mask {
            let implies = pairs(implies);
            fields.push(
                quote!(mask: Some(endpoint::Mask { argument: #argument, implies: #implies })),
            );
        }
        fields.extend(endpoint.paging.as_ref().map(paging).map(|it| quote!(paging: Some(#it))));
        fields.extend(endpoint.selection.as_ref().map(|name| quote!(selection: Some(#name))));
        for (name, texts) in [
            ("default_fields", &endpoint.default_fields),
            ("headers", &endpoint.headers),
            ("other_paths", &endpoint.other_paths),
            ("secrets", &endpoint.secrets),
        ] {
            let name = ident(name);
            fields.extend((!texts.is_empty()).then(|| quote!(#name: &[#(#texts),*])));
        }
        if !endpoint.redirects.is_empty() {
            let statuses = endpoint.redirects.iter().copied().map(Literal::u16_unsuffixed);
            fields.push(quote!(redirects: &[#(#statuses),*]));
        }
        fields.extend(endpoint.queries.then(|| quote!(queries: true)));
        fields.extend(endpoint.confirm.then(|| quote!(confirm: true)));
        if let Some(ReadWith { tool, arguments, .. }) = &endpoint.read_with {
            let arguments = pairs(arguments);
            fields.push(
                quote!(read_with: Some(endpoint::ReadWith { tool: #tool, arguments: #arguments })),
            );
        }
        if let Some(lookups) = self.lookups.get(&*tool.name) {
            let lookups = lookups.iter().map(|Lookup { argument, supplier, field }| {
                quote!(endpoint::Lookup { argument: #argument, supplier: #supplier, field: #field })
            });
            fields.push(quote!(lookups: &[#(#lookups),*]));
        }
        let keywords = self.model.keywords(tool);
        fields.extend((!keywords.is_empty()).then(|| quote!(keywords: #keywords)));
        changed(quote!(endpoint::Endpoint), fields, quote!(endpoint::Endpoint::new(#method, #path)))
    }

    pub fn security_tables(&self) -> TokenStream {
        let table = |(index, sets): (usize, &&[Vec<Scheme>])| {
            let name = security_table(index);
            let sets = sets.iter().map(|set| {
                let schemes = set.iter().map(scheme);
                quote!(&[#(#schemes),*])
            });
            quote!(const #name: &[&[endpoint::Scheme]] = &[#(#sets),*];)
        };
        self.security.iter().enumerate().map(table).collect()
    }
}

fn security_table(index: usize) -> Ident {
    format_ident!("SECURITY_{}", index + 1)
}

pub fn option(value: Option<TokenStream>) -> TokenStream {
    value.map_or(quote!(None), |value| quote!(Some(#value)))
}

fn pairs(pairs: &[(String, String)]) -> TokenStream {
    let keys = pairs.iter().map(|(key, _)| key);
    let values = pairs.iter().map(|(_, value)| text::json(value));
    quote!(&[#((#keys, #values)),*])
}

fn parameter(parameter: &Parameter) -> TokenStream {
    let Parameter { name, argument, location, spelling, .. } = parameter;
    let spelled = spelled(name, *location, *spelling);
    let argument = (argument != name).then(|| quote!(.argument(#argument)));
    let resource = parameter.resource.as_ref().map(|template| quote!(.resource(#template)));
    let slashes = parameter.slashes.then(|| quote!(.slashes()));
    let reserved = parameter.keeps_reserved.then(|| quote!(.keeps_reserved()));
    quote!(#spelled #argument #resource #slashes #reserved)
}

fn spelled(name: &str, location: Location, spelling: Spelling) -> TokenStream {
    let constructor = ident(location.as_str());
    let style = (spelling != Spelling::usual(location)).then(|| {
        let (style, explode) = (ident(&format!("{:?}", spelling.style)), spelling.explode);
        quote!(.style(endpoint::Style::#style, #explode))
    });
    quote!(endpoint::Parameter::#constructor(#name) #style)
}

pub fn pointer(steps: &Steps) -> String {
    steps.iter().map(|step| format!("/{}", step.replace('~', "~0").replace('/', "~1"))).collect()
}

fn paging(paging: &Paging) -> TokenStream {
    let by = match &paging.by {
        By::Nothing => quote!(Nothing),
        By::Page { argument, first } => {
            let first = first.map(Literal::u64_unsuffixed).map(|first| quote!(#first));
            let (argument, first) = (pointer(argument), option(first));
            quote!(Page { argument: #argument, first: #first })
        }
        By::Offset { argument, first } => {
            let (argument, first) = (pointer(argument), Literal::u64_unsuffixed(*first));
            quote!(Offset { argument: #argument, first: #first })
        }
        By::Token { argument, next } => {
            let (argument, next) = (pointer(argument), pointer(next));
            quote!(Token { argument: #argument, next: #next })
        }
        By::LastItem { argument, field } => {
            let (argument, field) = (pointer(argument), pointer(field));
            quote!(LastItem { argument: #argument, field: #field })
        }
        By::Link { field, hidden } => {
            let field = option(field.as_ref().map(pointer).map(|field| quote!(#field)));
            quote!(Link { field: #field, hidden: &[#(#hidden),*] })
        }
    };
    let items = if paging.items.is_empty() { "/result".to_owned() } else { pointer(&paging.items) };
    let counts = [
        ("total", &paging.total),
        ("pages", &paging.pages),
        ("more", &paging.more),
        ("size", &paging.size),
    ];
    let counts = counts.into_iter().filter_map(|(name, steps)| {
        let (name, place) = (ident(name), pointer(steps.as_ref()?));
        Some(quote!(#name: Some(#place)))
    });
    changed(
        quote!(endpoint::Paging),
        counts.collect(),
        quote!(endpoint::Paging::new(#items, endpoint::By::#by)),
    )
}

/// `plain`, with these fields set otherwise.
fn changed(ty: TokenStream, fields: Vec<TokenStream>, plain: TokenStream) -> TokenStream {
    if fields.is_empty() { plain } else { quote!(#ty { #(#fields,)* ..#plain }) }
}

fn body(Body { argument, media_type, encoding, flat, required, .. }: &Body) -> TokenStream {
    let is_usual = matches!(encoding, Encoding::Json) && *media_type == JSON;
    let encoding = match encoding {
        Encoding::Json => quote!(Json),
        Encoding::Text => quote!(Text),
        Encoding::Binary => quote!(Binary),
        Encoding::Form(fields) => {
            let fields =
                fields.iter().map(|(name, spelling)| spelled(name, Location::Query, *spelling));
            quote!(Form(&[#(#fields),*]))
        }
        Encoding::Multipart(parts) => {
            let parts = parts.iter().map(part);
            quote!(Multipart(&[#(#parts),*]))
        }
    };
    let plain = match is_usual {
        true => quote!(endpoint::Body::JSON),
        false => quote!(endpoint::Body::new(#media_type, endpoint::Encoding::#encoding)),
    };
    let flat_pairs = pairs(flat);
    let fields = [
        (argument != "body").then(|| quote!(argument: #argument)),
        (!flat.is_empty()).then(|| quote!(flat: #flat_pairs)),
        required.then(|| quote!(required: true)),
    ];
    changed(quote!(endpoint::Body), fields.into_iter().flatten().collect(), plain)
}

fn part(Part { name, content, media_type, delimiter }: &Part) -> TokenStream {
    let constructor = match content {
        Content::Value | Content::Text => quote!(value),
        Content::File => quote!(file),
        Content::FileOrValue => quote!(file_or_value),
    };
    let media_type = media_type.map(|media_type| quote!(.media_type(#media_type)));
    let delimiter = delimiter.map(|delimiter| quote!(.joined(#delimiter)));
    quote!(endpoint::Part::#constructor(#name) #media_type #delimiter)
}

fn scheme(Scheme { name, place, token_url, scopes, .. }: &Scheme) -> TokenStream {
    let place = match place {
        Place::Bearer if token_url.is_some() => {
            quote!(OAuth { token_url: #token_url, scopes: #scopes })
        }
        Place::Bearer => quote!(Bearer),
        Place::Basic => quote!(Basic),
        Place::Header(name) => quote!(Header(#name)),
        Place::Query(name) => quote!(Query(#name)),
        Place::Cookie(name) => quote!(Cookie(#name)),
    };
    quote!(endpoint::Scheme { name: #name, place: endpoint::Place::#place })
}
