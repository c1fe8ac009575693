//! What `find_tools` knows of the tools beyond their descriptions.

use proc_macro2::TokenStream;
use quote::quote;

use super::Emitter;

impl Emitter<'_> {
    /// Statements on the `tools` that the generated function gathers.
    pub fn search_tables(&self) -> TokenStream {
        let lookups = self.model.lookups();
        let rows = lookups.iter().map(|lookup| {
            let (tool, argument, supplier, field) =
                (lookup.tool, &lookup.argument, lookup.supplier, &lookup.field);
            quote!(support::Lookup(#tool, #argument, #supplier, #field))
        });
        let table = (!lookups.is_empty()).then(|| quote!(tools.add_lookups(&[#(#rows),*]);));
        let pinned = self.model.tools.iter().filter(|tool| tool.is_pinned).map(|tool| &tool.name);
        let words = self.model.tools.iter().map(|tool| (&tool.name, self.model.keywords(tool)));
        let (names, words): (Vec<_>, Vec<_>) = words.filter(|(_, words)| !words.is_empty()).unzip();
        let keywords =
            (!names.is_empty()).then(|| quote!(tools.add_keywords(&[#((#names, #words)),*]);));
        quote!(#table #keywords #(tools.pin(#pinned);)*)
    }
}
