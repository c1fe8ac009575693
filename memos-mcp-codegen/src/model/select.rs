//! Finds the operations that were asked for and makes a tool of each.

use std::collections::HashMap;

use serde::Serialize;

use super::{
    Endpoint, Model, Side, Tool,
    advice::{self, Concern, READ_ONLY},
    allow_list, layout,
    lower::Lowering,
    rules::{Rules, Target},
    tool_names, writes,
};
use crate::{
    api::{Api, Encoding, Heading, is_json},
    curation::{Choices, Curation, Located, ToolEntry},
    names::{self, Namespace},
    report::{Diagnostic, Report},
};

/// What became of one operation.
#[derive(Debug, Clone, Serialize)]
pub struct Listing {
    /// What names it in a curation: its id or, if that is missing or shared, its route.
    pub operation: String,
    /// The name of its tool.
    pub tool: String,
    /// Why it is no tool, if it is none.
    pub unsupported: Option<String>,
    /// Its method and path, such as `GET /books/{book}`.
    #[serde(skip)]
    pub route: String,
    /// The lines of a curation that state what was inferred of its tool.
    #[serde(skip)]
    pub inferred: Vec<String>,
}

struct Wanted<'c, 'd> {
    heading: Heading<'d>,
    name: String,
    entry: Option<&'c ToolEntry>,
}

/// Makes the curation's tools or, without one, a tool of every operation that can be one.
pub fn build<'d>(api: &mut Api<'d>, curation: Option<&Curation>, report: &mut Report) -> Model<'d> {
    let no_curation = Curation::default();
    let wanted = match curation {
        Some(curation) => curated(api, curation, report),
        None => (api.headings.iter().zip(tool_names::distinct(&api.headings)))
            .map(|(heading, name)| Wanted { heading: *heading, name, entry: None })
            .collect(),
    };
    let mut id_uses = HashMap::<_, usize>::new();
    for id in api.headings.iter().filter_map(|heading| heading.id) {
        *id_uses.entry(id).or_default() += 1;
    }
    api.choose_server(wanted.iter().map(|tool| &tool.heading));
    let server_url = api.server_url.clone().filter(|url| !url.is_empty());
    let curation = curation.unwrap_or(&no_curation);
    let choices = whole_choices(api, curation, &wanted, report);
    let mut lowering = Lowering::new(api, curation, report);
    // Inputs are named first, so that no schema takes a name that a tool's author counts on.
    let input_name = |wanted: &Wanted| format!("{} Input", wanted.name);
    let inputs: Vec<_> = wanted
        .iter()
        .map(|tool| lowering.define(&input_name(tool), Side::Request, String::new()))
        .collect();

    let mut handlers = Namespace::without(["tools"]);
    let mut warnings = Report::default();
    let mut reach = layout::Reach::default();
    let (mut tools, mut tools_choices, mut listings) = (Vec::new(), Vec::new(), Vec::new());
    for ((Wanted { heading, name, entry }, input), choices) in
        wanted.into_iter().zip(inputs).zip(&choices)
    {
        let media_type = media_type(&heading, choices, lowering.report);
        let problems = match lowering.api.operation(&heading, media_type) {
            Err(problem) => vec![*problem],
            Ok(operation) => {
                let mut tool = lowering.tool(name.clone(), &heading, operation, choices, input);
                let reason = advice::reason_to_leave_out(&heading, &tool, &lowering.definitions);
                let flaws = match reason.filter(|_| entry.is_none()) {
                    Some(reason) => vec![Diagnostic::error(reason)],
                    None => reach.add(&tool, &lowering.definitions),
                };
                if flaws.is_empty() {
                    warnings.extend(passed_over(&heading, &tool).filter(|_| media_type.is_none()));
                    tool.handler = handlers.claim(&names::snake(&name, "tool"), "_");
                    tools.push(tool);
                    tools_choices.push(choices);
                }
                flaws
            }
        };
        listings.push(Listing {
            operation: heading
                .id
                .filter(|id| id_uses[id] == 1)
                .map_or(heading.route(), str::to_owned),
            route: heading.route(),
            tool: name,
            inferred: Vec::new(),
            unsupported: problems.first().map(|problem| problem.message.clone()),
        });
        if let Some(entry) = entry {
            lowering.report.extend(problems.into_iter().map(|problem| blame(problem, entry)));
        }
    }
    let is_uncurated = curation.tools.is_empty();
    writes::pair_with_reads(
        &mut tools,
        &tools_choices,
        is_uncurated,
        &lowering.definitions,
        lowering.report,
    );
    for (listing, tool) in listings.iter_mut().filter(|it| it.unsupported.is_none()).zip(&tools) {
        listing.inferred = curation_lines(tool);
    }
    let token = curation.token.as_ref().and_then(|table| lowering.token_check(table, &tools));
    let (mut definitions, reached) = (lowering.definitions, reach.into_order());
    layout::box_where_needed(&mut definitions, &reached);
    let instructions = curation.instructions.as_ref().map(|text| text.trim().to_owned());
    let open_world = curation.open_world;
    Model {
        tools,
        definitions,
        reached,
        listings,
        server_url,
        instructions,
        token,
        open_world,
        warnings,
    }
}

/// Each tool's own table, with the rules laid under it and its `only` list worked out.
fn whole_choices<'d>(
    api: &mut Api<'d>,
    curation: &Curation,
    wanted: &[Wanted<'_, 'd>],
    report: &mut Report,
) -> Vec<Choices> {
    let mut rules = Rules::new(&curation.rules);
    let mut all = Vec::new();
    for Wanted { heading, name, entry } in wanted {
        let mut choices = entry.map(|entry| entry.choices.clone()).unwrap_or_default();
        if (choices.only.is_some() || !curation.rules.is_empty())
            && let Ok(operation) = api.operation(heading, choices.media_type.as_deref())
        {
            rules.apply(&Target::new(api, name, heading, &operation), &mut choices);
            allow_list::apply(&mut api.schemas, &operation, &mut choices);
        }
        all.push(choices);
    }
    rules.finish(report);
    all
}

fn curation_lines(tool: &Tool) -> Vec<String> {
    let slashed = tool.endpoint.parameters.iter().filter(|parameter| parameter.slashes);
    let slashed: Vec<_> = slashed.map(|it| serde_json::json!(it.name).to_string()).collect();
    let slashes = (!slashed.is_empty()).then(|| format!("slashes = [{}]", slashed.join(", ")));
    let Endpoint { method, paging, confirm, read_with, .. } = &tool.endpoint;
    let is_likely_read = tool.advice.iter().any(|(concern, _)| *concern == Concern::LikelyRead);
    let lines = [
        (method == "POST" && tool.hints.read_only).then(|| READ_ONLY.to_owned()),
        is_likely_read.then(|| format!("# {READ_ONLY}    # if it changes nothing")),
        (method != "DELETE" && *confirm).then(|| "confirm = true".to_owned()),
        read_with
            .as_ref()
            .filter(|it| it.is_from_above)
            .map(|it| format!("read_with = \"{}\"", it.tool)),
        slashes,
        paging.as_ref().and_then(|paging| paging.as_toml()),
    ];
    lines.into_iter().flatten().collect()
}

/// The media type that the curation chooses for the body, if the operation offers it.
fn media_type<'c>(heading: &Heading, choices: &'c Choices, report: &mut Report) -> Option<&'c str> {
    let chosen = choices.media_type.as_ref()?;
    if heading.body_types().any(|offered| offered == chosen.value) {
        return Some(chosen);
    }
    let error = chosen.error(format!("`{}` takes no `{}` body", heading.route(), chosen.value));
    let offered: Vec<_> = heading.body_types().collect();
    report.push(error.help(match offered[..] {
        [] => "it has no body, so remove `media_type`".to_owned(),
        _ => format!("use `{}`", offered.join("` or `")),
    }));
    None
}

/// A JSON body beside an upload often has other fields, which the tool then lacks.
fn passed_over(heading: &Heading, tool: &Tool) -> Option<Diagnostic> {
    let body = tool.endpoint.body.as_ref()?;
    let json = heading.body_types().find(|offered| is_json(offered))?;
    matches!(body.encoding, Encoding::Multipart(_)).then(|| {
        Diagnostic::warning(format!("`{}` sends `{}`, not `{json}`", tool.name, body.media_type))
            .help(format!("for the other body, give a tool `media_type = \"{json}\"`"))
    })
}

fn blame(mut problem: Diagnostic, entry: &ToolEntry) -> Diagnostic {
    problem
        .help
        .get_or_insert_with(|| "this operation cannot be a tool, so remove its table".into());
    problem.also(entry.operation.at.clone(), "needed by this tool")
}

fn curated<'c, 'd>(
    api: &Api<'d>,
    curation: &'c Curation,
    report: &mut Report,
) -> Vec<Wanted<'c, 'd>> {
    let mut index = HashMap::<String, Vec<Heading>>::new();
    for heading in &api.headings {
        let route = heading.route();
        for key in
            heading.id.filter(|id| *id != route).map(str::to_owned).into_iter().chain([route])
        {
            index.entry(key).or_default().push(*heading);
        }
    }
    let mut owners = HashMap::<String, &Located>::new();
    let (mut wanted, mut is_any_missing) = (Vec::new(), false);
    for entry in &curation.tools {
        let heading = match index.get(&*entry.operation).map(Vec::as_slice) {
            Some([heading]) => *heading,
            found => {
                is_any_missing |= found.is_none();
                report.push(not_one(api, &entry.operation, found.unwrap_or_default()));
                continue;
            }
        };
        let given = entry.choices.name.as_ref();
        let name = given.map_or_else(|| tool_names::preferred(&heading), |name| name.value.clone());
        let written = given.unwrap_or(&entry.operation);
        if !names::is_tool(&name) {
            report.push(written.error(format!("clients refuse a tool called `{name}`")).help(
                format!(
                    "use up to {} small letters, digits and `_`, starting with a letter",
                    names::MAX_NAME
                ),
            ));
        }
        if let Some(first) = owners.insert(name.clone(), written) {
            let error = written.error(format!("two tools are called `{name}`"));
            report.push(
                error.also(first.at.clone(), "the other").help("give one of them another `name`"),
            );
        }
        wanted.push(Wanted { heading, name, entry: Some(entry) });
    }
    if is_any_missing {
        // It may be in a part of the document that could not be read.
        report.extend(api.document.warnings().iter().cloned());
    }
    wanted
}

/// The error for a name that matches no operation, or several.
fn not_one(api: &Api, name: &Located, found: &[Heading]) -> Diagnostic {
    if found.is_empty() {
        let routes: Vec<_> = api.headings.iter().map(Heading::route).collect();
        let ids = api.headings.iter().filter_map(|heading| heading.id);
        let file = api.document.path().file_name().unwrap_or_default().display();
        return name
            .error(format!("no operation is called `{}`", name.value))
            .label(format!("not in {file}"))
            .help("`memos-mcp-codegen list` shows the operations of a document")
            .suggest(name, ids.chain(routes.iter().map(String::as_str)));
    }
    let routes: Vec<_> = found.iter().map(Heading::route).collect();
    name.error(format!("`{}` names {} operations", name.value, found.len()))
        .help(format!("name one by its route: `{}`", routes.join("` or `")))
}
