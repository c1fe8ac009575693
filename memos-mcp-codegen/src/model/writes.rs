//! What the runtime needs to take care over a write: whether to ask, and the read that shows it.

use std::collections::HashMap;

use heck::ToSnakeCase;

use super::{By, Definition, Parameter, Presence, Tool, Type, lookups::anonymous};
use crate::{api::Location, curation::Choices, report::Report};

const DESTROYING: [&str; 11] = [
    "delete", "remove", "purge", "destroy", "erase", "wipe", "truncate", "prune", "drop", "clear",
    "shutdown",
];
/// Beside one of these, a destroying word names what is set up, called off or only looked at.
const SPARING: [&str; 8] =
    ["create", "update", "set", "cancel", "undo", "restore", "preview", "check"];

/// The tool that reads what a write changes.
pub struct ReadWith {
    pub tool: String,
    /// Pairs of its argument and the write's argument that fills it.
    pub arguments: Vec<(String, String)>,
    /// Whether it is the GET one step up the path. That is no default, so a curation must name it.
    pub is_from_above: bool,
}

pub fn confirm(tool: &Tool, choices: &Choices, report: &mut Report) -> bool {
    let Some(stated) = &choices.confirm else {
        return tool.endpoint.method == "DELETE" && !tool.hints.read_only;
    };
    if stated.value && tool.hints.read_only {
        let error = stated.error(format!("`{}` only reads, so nobody is asked", tool.name));
        report.push(error.help("remove `confirm`, or add `hints = { read_only = false }`"));
    }
    stated.value
}

/// Whether a write's name, or the end of its path, says that it destroys.
pub fn plainly_destroys(tool: &Tool) -> bool {
    let last = tool.endpoint.path.rsplit('/').find(|it| !it.is_empty()).unwrap_or_default();
    let words = format!("{} {}", tool.name, anonymous(last)).to_snake_case();
    let has = |any: &[&str]| words.split('_').any(|word| any.contains(&word));
    !tool.hints.read_only && has(&DESTROYING) && !has(&SPARING)
}

/// Gives each write the read that the curation names, or else the GET on its path. Without a
/// curation, a change to something that has no GET gets that of its list, if that is one page. An
/// update may also get its owner's.
pub fn pair_with_reads(
    tools: &mut [Tool],
    choices: &[&Choices],
    is_uncurated: bool,
    definitions: &[Definition],
    report: &mut Report,
) {
    let mut gets = HashMap::new();
    for get in tools.iter().filter(|tool| tool.endpoint.method == "GET") {
        gets.entry(anonymous(&get.endpoint.path)).or_insert(get);
    }
    let find = |(write, choices): (&Tool, &&Choices)| {
        let Some(stated) = &choices.read_with else {
            let path = anonymous(&write.endpoint.path);
            let Some(read) = gets.get(&path) else {
                let above = gets.get(path.trim_end_matches('/').rsplit_once('/')?.0)?;
                let is_whole = match &above.endpoint.paging {
                    Some(paging) => matches!(paging.by, By::Nothing) && path.ends_with('}'),
                    None => above.endpoint.path.ends_with('}'),
                };
                let read_with = pair(write, above, definitions).ok()?;
                let is_shown = match &*write.endpoint.method {
                    "PUT" | "PATCH" => true,
                    // Shown its owner, a person would think that the owner is to be deleted.
                    "DELETE" => above.endpoint.paging.is_some(),
                    _ => false,
                };
                return (is_uncurated && is_shown && is_whole)
                    .then_some(ReadWith { is_from_above: true, ..read_with });
            };
            // A POST to a collection adds to it, and the rest of the list says nothing of that.
            let is_one = write.endpoint.path.trim_end_matches('/').ends_with('}');
            let is_object = matches!(read.output.present(), Type::Named(_));
            let adds = write.endpoint.method == "POST"
                && !(is_one || is_object && read.endpoint.paging.is_none());
            return pair(write, read, definitions).ok().filter(|_| !adds);
        };
        let name = stated.value.as_ref()?;
        let error = match tools.iter().find(|tool| tool.name == *name) {
            None => stated
                .error(format!("no tool is called `{name}`"))
                .help("give the name of one of this file's tools, or `false`")
                .suggest(name, tools.iter().map(|tool| &*tool.name)),
            Some(read) => match pair(write, read, definitions) {
                Ok(read_with) => return Some(read_with),
                Err(why) => stated
                    .error(format!("`{name}` cannot show what `{}` changes: {why}", write.name))
                    .help("name a read of the same object, or write `read_with = false`"),
            },
        };
        report.push(error);
        None
    };
    let found: Vec<_> = tools.iter().zip(choices).map(find).collect();
    for (tool, read_with) in tools.iter_mut().zip(found) {
        tool.endpoint.read_with = read_with;
    }
}

/// How to call `read` from the arguments of `write`, or why that cannot be done.
fn pair(write: &Tool, read: &Tool, definitions: &[Definition]) -> Result<ReadWith, String> {
    if write.hints.read_only {
        return Err(format!("`{}` changes nothing", write.name));
    }
    if !read.hints.read_only {
        return Err("it is not a read".to_owned());
    }
    if matches!(read.output, Type::Media | Type::Empty) {
        return Err("it does not reply with JSON".to_owned());
    }
    let offered = definitions[write.input.0].fields();
    let mut arguments = Vec::new();
    for field in definitions[read.input.0].fields() {
        let parameter = read.endpoint.parameters.iter().find(|it| it.argument == field.key);
        let is_required = field.presence == Presence::Required;
        let source = match parameter.and_then(|it| counterpart(it, read, write)) {
            Some(parameter) => Some(&parameter.argument),
            None => Some(&field.key).filter(|_| is_required),
        };
        match source.filter(|source| offered.iter().any(|it| it.key == **source)) {
            Some(source) => arguments.push((field.key.clone(), source.clone())),
            None if is_required => return Err(format!("nothing fills its `{}`", field.key)),
            None => {}
        }
    }
    Ok(ReadWith { tool: read.name.clone(), arguments, is_from_above: false })
}

/// The write's parameter at the same place of the path, or else of the same name.
fn counterpart<'t>(wanted: &Parameter, read: &Tool, write: &'t Tool) -> Option<&'t Parameter<'t>> {
    let before = |tool: &Tool, parameter: &Parameter| {
        let path = tool.endpoint.path.replace("{+", "{");
        let (before, _) = path.split_once(&format!("{{{}}}", parameter.name))?;
        (parameter.location == Location::Path).then(|| anonymous(before))
    };
    let (place, parameters) = (before(read, wanted), &write.endpoint.parameters);
    let by_place = parameters.iter().find(|it| place.is_some() && before(write, it) == place);
    by_place
        .or(parameters.iter().find(|it| it.name == wanted.name && it.location == wanted.location))
}
