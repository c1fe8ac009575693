//! Each tool's metadata and handler, and the function that gathers the tools.

use proc_macro2::TokenStream;
use quote::quote;

use super::{
    Emitter,
    endpoint::{option, pointer},
    text::{Doc, ident},
};
use crate::model::{Hints, Tool, Type};

impl<'m> Emitter<'m> {
    pub fn tool_set(&self) -> TokenStream {
        let inputs = self.model.tools.iter().map(|tool| self.ty(&Type::Named(tool.input)));
        let url = option(self.model.server_url.as_ref().map(|url| quote!(#url)));
        let instructions = self.model.instructions.iter();
        let token = self.model.token.iter().map(|token| {
            let input = self.ty(&Type::Named(token.input));
            let page = option(token.page.as_ref().map(|page| quote!(#page)));
            let identity = token.identity.iter().map(pointer);
            let (prefix, help) = (token.prefix.iter(), token.help.iter());
            quote!(rt::TokenCheck::new::<#input>(#page) #(.identity(#identity))* #(.prefix(#prefix))* #(.help(#help))*)
        });
        let pinned = self.model.tools.iter().filter(|tool| tool.is_pinned).map(|tool| &tool.name);
        let open_world = self.model.open_world.iter();
        quote! {
            /// The server that the document names for these tools. It may be a relative URL.
            pub const SERVER_URL: Option<&str> = #url;
            /// Every tool, calling the API through `backend`.
            pub fn tools(backend: rt::Backend) -> rt::Tools {
                let mut tools = rt::Tools::new(backend);
                #(tools.set_instructions(#instructions);)*
                #(tools.set_open_world(#open_world);)*
                #(tools.operation::<#inputs>();)*
                #(tools.provide(#token);)*
                #(tools.pin(#pinned);)*
                tools
            }
        }
    }

    pub fn operation(&mut self, tool: &'m Tool) -> TokenStream {
        let Tool { name, title, description, toolset, .. } = tool;
        let (input, output) = (self.ty(&Type::Named(tool.input)), self.ty(&tool.output));
        let (hints, endpoint) = (hints(tool.hints), self.endpoint(tool));
        let paging =
            tool.endpoint.paging.as_ref().filter(|_| !matches!(tool.output, Type::Undescribed));
        let item = paging.map(|paging| self.ty(&paging.item)).into_iter();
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
            #(impl rt::Listing for #input { type Item = #item; })*
        }
    }

    /// Unlike an `async fn`, this handler costs little to compile unless something calls it.
    pub fn handler(&self, tool: &Tool) -> TokenStream {
        let (input, output) = (self.ty(&Type::Named(tool.input)), self.ty(&tool.output));
        let route = format!("{} {}", tool.endpoint.method, tool.endpoint.path);
        let words = if tool.description == route { "" } else { &tool.description };
        // rustdoc's list of functions shows only the first paragraph.
        let (doc, handler) =
            (Doc::new(&format!("`{route}` {words}")).comment, ident(&tool.handler));
        quote! {
            #doc
            #[inline]
            pub fn #handler(cx: &rt::Context, input: #input) -> impl support::Future<Output = Result<#output, rt::Error>> + '_ {
                cx.call(input)
            }
        }
    }
}

fn hints(Hints { read_only, destructive, idempotent, open_world }: Hints) -> TokenStream {
    let effects = match (read_only, destructive, idempotent) {
        (true, false, true) => quote!(rt::Hints::READ),
        (false, false, false) => quote!(rt::Hints::ADD),
        (false, false, true) => quote!(rt::Hints::ENSURE),
        (false, true, true) => quote!(rt::Hints::REPLACE),
        (false, true, false) => quote!(rt::Hints::CHANGE),
        _ => {
            quote!(rt::Hints { idempotent: #idempotent, ..rt::Hints::READ })
        }
    };
    match open_world {
        Some(is_open) => quote!(rt::Hints { open_world: Some(#is_open), ..#effects }),
        None => effects,
    }
}
