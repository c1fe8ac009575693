//! Each tool's metadata, tables and handler, and the function that gathers the tools.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::{
    Emitter,
    text::{self, Doc, ident},
};
use crate::{
    api::{Content, Encoding, JSON, Location, Part, Place, Scheme, Spelling},
    model::{Body, Endpoint, Hints, Mask, Paging, Parameter, Tool, Type},
};

impl<'m> Emitter<'m> {
    pub fn tool_set(&self) -> TokenStream {
        let inputs = self.model.tools.iter().map(|tool| self.ty(&Type::Named(tool.input)));
        let url = option(self.model.server_url.as_ref().map(|url| quote!(#url)));
        quote! {
            /// The server that the document names for these tools. It may be a relative URL.
            pub const SERVER_URL: Option<&str> = #url;
            /// Every tool, calling the API through `backend`.
            pub fn tools(backend: rt::Backend) -> rt::Tools {
                let mut tools = rt::Tools::new(backend);
                #(tools.operation::<#inputs>();)*
                tools
            }
        }
    }

    pub fn tool(&mut self, tool: &'m Tool) -> TokenStream {
        let Tool { name, title, description, toolset, .. } = tool;
        let (input, output) = (self.ty(&Type::Named(tool.input)), self.ty(&tool.output));
        let (hints, endpoint) = (hints(tool.hints), self.endpoint(&tool.endpoint));
        let (doc, handler) = (Doc::new(description).comment, ident(&tool.handler));
        quote! {
            impl rt::Operation for #input {
                type Output = #output;
                const INFO: rt::ToolInfo = rt::ToolInfo {
                    name: #name,
                    title: #title,
                    description: #description,
                    toolset: #toolset,
                    hints: #hints,
                };
                const ENDPOINT: endpoint::Endpoint = #endpoint;
            }
            #doc
            pub async fn #handler(cx: &rt::Context, input: #input) -> Result<#output, rt::Error> {
                cx.call(input).await
            }
        }
    }

    fn endpoint(&mut self, endpoint: &'m Endpoint) -> TokenStream {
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
        if let Some(Paging { items, tokens }) = &endpoint.paging {
            let tokens = option(tokens.as_ref().map(|(token, next)| quote!((#token, #next))));
            fields.push(quote!(paging: Some(endpoint::Paging { items: #items, tokens: #tokens })));
        }
        fields.extend(endpoint.selection.as_ref().map(|name| quote!(selection: Some(#name))));
        let plain = quote!(endpoint::Endpoint::new(#method, #path));
        if fields.is_empty() { plain } else { quote!(endpoint::Endpoint { #(#fields,)* ..#plain }) }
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

fn option(value: Option<TokenStream>) -> TokenStream {
    value.map_or(quote!(None), |value| quote!(Some(#value)))
}

fn pairs(pairs: &[(String, String)]) -> TokenStream {
    let keys = pairs.iter().map(|(key, _)| key);
    let values = pairs.iter().map(|(_, value)| text::json(value));
    quote!(&[#((#keys, #values)),*])
}

fn hints(Hints { read_only, destructive, idempotent }: Hints) -> TokenStream {
    match (read_only, destructive, idempotent) {
        (true, false, true) => quote!(rt::Hints::READ),
        (false, false, false) => quote!(rt::Hints::ADD),
        (false, false, true) => quote!(rt::Hints::ENSURE),
        (false, true, true) => quote!(rt::Hints::REPLACE),
        (false, true, false) => quote!(rt::Hints::CHANGE),
        _ => {
            quote!(rt::Hints { read_only: #read_only, destructive: #destructive, idempotent: #idempotent })
        }
    }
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

fn body(Body { argument, media_type, encoding }: &Body) -> TokenStream {
    let encoding = match encoding {
        Encoding::Json if argument == "body" && *media_type == JSON => {
            return quote!(endpoint::Body::JSON);
        }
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
    quote!(endpoint::Body { argument: #argument, media_type: #media_type, encoding: endpoint::Encoding::#encoding })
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

fn scheme(Scheme { name, place }: &Scheme) -> TokenStream {
    let place = match place {
        Place::Bearer => quote!(Bearer),
        Place::Basic => quote!(Basic),
        Place::Header(name) => quote!(Header(#name)),
        Place::Query(name) => quote!(Query(#name)),
        Place::Cookie(name) => quote!(Cookie(#name)),
    };
    quote!(endpoint::Scheme { name: #name, place: endpoint::Place::#place })
}
