//! Inferring how a listing pages from the names that APIs commonly use.
//!
//! Names are compared in lower case and without signs. Each list has the most telling first.

use super::{By, Paging, Steps, is_number};
use crate::{
    api::Operation,
    model::{Presence, Tool, Type, lower::Lowering},
};

const PAGE_ARGUMENTS: &str = "page pagenumber pagenum pageno pageindex";
const OFFSET_ARGUMENTS: &str = "offset skip pageoffset startat startindex";
/// These count items only beside a page size. Alone they may be times.
const VAGUE_OFFSET_ARGUMENTS: &str = "start first";
const SIZE_ARGUMENTS: &str = "limit max size count rows pagesize perpage maxresults";
/// Those of them that are a page size whatever else there is.
const LIMIT_ARGUMENTS: &str = "limit max pagesize perpage maxresults maxitems maxkeys";
const TOKEN_ARGUMENTS: &str = "pagetoken nextpagetoken continuationtoken nexttoken cursor \
    pagecursor startcursor marker continue after pageafter startingafter page offset";
const LAST_ITEM_ARGUMENTS: &str = "startingafter afterid after";
/// A field that is called as the argument is may only repeat it, so those with `next` come first.
const TOKEN_FIELDS: &str = "nextpagetoken nextcursor nexttoken nextcontinuationtoken nextmarker \
    endcursor nextpage next continuationtoken continue cursor marker after lastid";
const LINK_FIELDS: &str = "nextpageuri nextpageurl nextlink odatanextlink nexturl nextpage next";
const NEXT_NUMBER_FIELDS: &str = "nextpage next";
const TOTAL_FIELDS: &str = "totalcount totalelements totalresults totalitems totalsize total";
const PAGES_FIELDS: &str = "totalpages pagecount pages";
const MORE_FIELDS: &str = "hasmore hasnextpage hasnext istruncated truncated moreresults more";
/// Where no way to the next page is known, a value in one of these still shows that there is one.
const FURTHER_FIELDS: &str = "nextpagetoken nextcursor nexttoken nextcontinuationtoken nextmarker \
    nextpage nextpageoffset nextoffset nextkey lastevaluatedkey continuationtoken";
const ITEMS_FIELDS: &str =
    "items results data records content contents resources values value entries";
/// The objects in which a reply, or a body, says such things.
const HOLDERS: &str =
    "meta metadata responsemetadata pagination paging pageinfo page links next body";
const LIST_HOLDERS: &str = "data result embedded";

fn fold(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).map(|it| it.to_ascii_lowercase()).collect()
}

fn is_among(names: &str, name: &str) -> bool {
    let name = fold(name);
    names.split_whitespace().any(|known| known == name)
}

/// Whether a listing may need an argument of this name to go on.
pub fn is_paging_argument(name: &str) -> bool {
    [PAGE_ARGUMENTS, OFFSET_ARGUMENTS, TOKEN_ARGUMENTS].iter().any(|names| is_among(names, name))
}

/// Fields, with the steps that lead to each.
struct Places<'t>(Vec<(Steps, &'t Type)>);

impl Places<'_> {
    fn find(&self, names: &str, is_fit: fn(&Type) -> bool) -> Option<Steps> {
        let called = |name: &str| {
            // `page.number` is `pagenumber` too.
            let is_called = |steps: &Steps| {
                steps.last().is_some_and(|last| fold(last) == name) || fold(&steps.concat()) == name
            };
            self.0.iter().find(|(steps, ty)| is_fit(ty) && is_called(steps))
        };
        names.split_whitespace().find_map(called).map(|(steps, _)| steps.clone())
    }
}

fn is_text(ty: &Type) -> bool {
    matches!(ty, Type::String)
}

fn is_flag(ty: &Type) -> bool {
    matches!(ty, Type::Bool)
}

impl Lowering<'_, '_> {
    /// `selects` says that the tool has the argument `fields`.
    pub fn inferred_paging(
        &self,
        tool: &Tool,
        operation: &Operation,
        selects: bool,
    ) -> Option<Paging> {
        let (items, list) = self.likely_items(&tool.output)?;
        let item = match &list {
            Type::List(item) => (**item).clone(),
            _ => Type::Value,
        };
        let by = self.likely_way(tool, operation, &item);
        let reply = self.places(&tool.output, HOLDERS);
        // Elsewhere `count` may be that of one page, and would end the listing early.
        let ends_itself = matches!(by, By::Token { .. } | By::Link { .. });
        let count = reply
            .find("count", is_number)
            .filter(|_| ends_itself && reply.find("previous", |_| true).is_some());
        let mut paging = Paging {
            total: reply.find(TOTAL_FIELDS, is_number).or(count),
            pages: reply.find(PAGES_FIELDS, is_number).filter(|_| matches!(by, By::Page { .. })),
            more: reply.find(MORE_FIELDS, is_flag),
            size: None,
            items,
            item,
            by,
        };
        if !matches!(paging.by, By::Nothing) {
            return Some(paging);
        }
        paging.more = paging.more.or_else(|| reply.find(FURTHER_FIELDS, |_| true));
        paging.size =
            self.places(&Type::Named(tool.input), HOLDERS).find(LIMIT_ARGUMENTS, is_number);
        // The `total` of one object, such as an order, may be anything.
        paging.total = paging.total.filter(|_| paging.size.is_some() || paging.more.is_some());
        // An object that holds one list may be no listing, and then `fields` means its own.
        let is_evident = paging.items.is_empty()
            || !selects
                && (paging.more.is_some() || self.lists_of_objects(&tool.output).len() == 1);
        (is_evident && matches!(list, Type::List(_))).then_some(paging)
    }

    /// The fields of a type, and those of the objects in it that have one of the `holders`' names.
    fn places<'t>(&'t self, ty: &'t Type, holders: &str) -> Places<'t> {
        const MAX_STEPS: usize = 3;
        let mut places = vec![(Steps::new(), ty)];
        let mut next = 0;
        while let Some((steps, ty)) = places.get(next).cloned() {
            next += 1;
            if steps.len() < MAX_STEPS && steps.last().is_none_or(|key| is_among(holders, key)) {
                let fields =
                    self.fields_of(ty).iter().filter(|it| it.presence != Presence::NeverWritten);
                places.extend(fields.map(|it| {
                    ([&steps[..], std::slice::from_ref(&it.key)].concat(), it.ty.present())
                }));
            }
        }
        Places(places)
    }

    fn lists_of_objects(&self, reply: &Type) -> Vec<(Steps, Type)> {
        let is_object =
            |item: &Type| self.is_struct(item.present()) || matches!(item, Type::Map(_));
        let fields = self.fields_of(reply).iter().map(|field| (&field.key, field.ty.present()));
        let lists = fields.filter(|(_, ty)| matches!(ty, Type::List(item) if is_object(item)));
        lists.map(|(key, ty)| (vec![key.clone()], ty.clone())).collect()
    }

    /// Where a reply has its list, and that list's type. An untyped reply is taken for a bare list.
    pub(super) fn likely_items(&self, reply: &Type) -> Option<(Steps, Type)> {
        if let bare @ (Type::List(_) | Type::Value | Type::Undescribed) = reply.present() {
            return Some((Steps::new(), bare.clone()));
        }
        if let [only] = &self.lists_of_objects(reply)[..] {
            return Some(only.clone());
        }
        let mut lists = self.places(reply, LIST_HOLDERS);
        lists.0.retain(|(_, ty)| matches!(ty, Type::List(_)));
        let named = lists.find(ITEMS_FIELDS, |_| true);
        let is_chosen = |steps: &Steps| lists.0.len() == 1 || Some(steps) == named.as_ref();
        lists
            .0
            .iter()
            .find(|(steps, _)| is_chosen(steps))
            .map(|(steps, ty)| (steps.clone(), (*ty).clone()))
    }

    pub(super) fn likely_way(&self, tool: &Tool, operation: &Operation, item: &Type) -> By {
        let input = Type::Named(tool.input);
        let (input, reply) = (self.places(&input, HOLDERS), self.places(&tool.output, HOLDERS));
        let page = input.find(PAGE_ARGUMENTS, is_number);
        let by_text = input.find(TOKEN_ARGUMENTS, is_text).zip(reply.find(TOKEN_FIELDS, is_text));
        if let Some((argument, next)) = by_text {
            return By::Token { argument, next };
        }
        if let Some(field) = reply.find(LINK_FIELDS, is_text) {
            return By::Link { field: Some(field), hidden: Vec::new() };
        }
        if let Some((argument, next)) = page.clone().zip(reply.find(NEXT_NUMBER_FIELDS, is_number))
        {
            return By::Token { argument, next };
        }
        let has_size = input.find(SIZE_ARGUMENTS, is_number).is_some();
        let vague = input.find(VAGUE_OFFSET_ARGUMENTS, is_number).filter(|_| has_size);
        if let Some(argument) = page {
            return By::Page { first: self.first_number(tool, operation, &argument), argument };
        }
        if let Some(argument) = input.find(OFFSET_ARGUMENTS, is_number).or(vague) {
            return By::Offset { first: self.first_offset(tool, operation, &argument), argument };
        }
        let id = self.places(item, "").find("id", |_| true);
        let id = id.filter(|_| reply.find(MORE_FIELDS, is_flag).is_some());
        match input.find(LAST_ITEM_ARGUMENTS, is_text).zip(id) {
            Some((argument, field)) => By::LastItem { argument, field },
            None if operation.has_link_header => By::Link { field: None, hidden: Vec::new() },
            None => By::Nothing,
        }
    }

    /// The first number of an argument, where its default, minimum or description tells it.
    fn first_number(&self, tool: &Tool, operation: &Operation, argument: &Steps) -> Option<u64> {
        let (mut ty, mut field) = (&Type::Named(tool.input), None);
        for step in argument {
            field = self.fields_of(ty).iter().find(|it| it.key == *step);
            ty = &field?.ty;
        }
        // The curation may have replaced the document's words.
        let parameter =
            operation.parameters.iter().find(|it| fold(it.name) == fold(&argument.concat()));
        let words = fold(parameter.and_then(|it| it.description).unwrap_or(&field?.doc));
        let says = |phrases: &str| phrases.split_whitespace().any(|phrase| words.contains(phrase));
        if says("0based zerobased 0indexed zeroindexed startsat0 startingat0 startingfrom0") {
            Some(0)
        } else if says("1based onebased 1indexed startsat1 startingat1 startingfrom1") {
            Some(1)
        } else {
            // A default of 0 often only means "not given".
            let is_one = |key| field.and_then(|it| it.keywords.get(key)).is_some_and(|it| it == 1);
            (is_one("default") || is_one("minimum")).then_some(1)
        }
    }

    /// The offset of the first item. SCIM, which its reply's fields give away, counts from 1.
    pub(super) fn first_offset(&self, tool: &Tool, operation: &Operation, argument: &Steps) -> u64 {
        let is_scim = fold(&argument.concat()) == "startindex"
            && self.fields_of(&tool.output).iter().any(|field| field.key == "Resources");
        self.first_number(tool, operation, argument).unwrap_or(is_scim.into())
    }
}
