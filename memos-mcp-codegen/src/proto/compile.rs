//! Compiles the files that have HTTP rules, with no protoc and no other project's files.
//!
//! Only two custom options bear on the tools. The others are removed before compiling, so the
//! imports that declare them need not be present.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use prost_reflect::prost_types::{
    DescriptorProto, EnumDescriptorProto, FileDescriptorProto, UninterpretedOption,
};
use prost_reflect::{DescriptorPool, ServiceDescriptor};
use protox::file::{File, FileResolver, GoogleFileResolver};

use super::folder::Folder;
use crate::report::{Diagnostic, Location};

pub(super) const HTTP: &str = "google.api.http";
pub(super) const FIELD_BEHAVIOR: &str = "google.api.field_behavior";

/// The compiler recurses, so nesting is limited before it starts.
const MAX_DEPTH: usize = 50;

/// The names and numbers of what services commonly import, for a folder that has no copy.
const DECLARATIONS: [(&str, &str); 9] = [
    (
        "google/api/annotations.proto",
        r#"package google.api; import "google/protobuf/descriptor.proto";
        message Verb { string kind = 1; string path = 2; }
        message Rule {
          string selector = 1; string get = 2; string put = 3; string post = 4; string delete = 5;
          string patch = 6; string body = 7; Verb custom = 8; repeated Rule additional_bindings = 11;
          string response_body = 12;
        }
        extend google.protobuf.MethodOptions { Rule http = 72295728; }"#,
    ),
    (
        "google/api/field_behavior.proto",
        r#"package google.api; import "google/protobuf/descriptor.proto";
        enum FieldBehavior {
          FIELD_BEHAVIOR_UNSPECIFIED = 0; OPTIONAL = 1; REQUIRED = 2; OUTPUT_ONLY = 3;
          INPUT_ONLY = 4; IMMUTABLE = 5; UNORDERED_LIST = 6; NON_EMPTY_DEFAULT = 7; IDENTIFIER = 8;
        }
        extend google.protobuf.FieldOptions { repeated FieldBehavior field_behavior = 1052; }"#,
    ),
    ("google/api/httpbody.proto", "package google.api; message HttpBody {}"),
    (
        "google/longrunning/operations.proto",
        r#"package google.longrunning;
        import "google/protobuf/any.proto"; import "google/rpc/status.proto";
        message Operation {
          string name = 1; google.protobuf.Any metadata = 2; bool done = 3;
          google.rpc.Status error = 4; google.protobuf.Any response = 5;
        }"#,
    ),
    (
        "google/rpc/status.proto",
        r#"package google.rpc; import "google/protobuf/any.proto";
        message Status { int32 code = 1; string message = 2; repeated google.protobuf.Any details = 3; }"#,
    ),
    (
        "google/type/color.proto",
        r#"package google.type; import "google/protobuf/wrappers.proto";
        message Color { float red = 1; float green = 2; float blue = 3; google.protobuf.FloatValue alpha = 4; }"#,
    ),
    (
        "google/type/date.proto",
        "package google.type; message Date { int32 year = 1; int32 month = 2; int32 day = 3; }",
    ),
    (
        "google/type/latlng.proto",
        "package google.type; message LatLng { double latitude = 1; double longitude = 2; }",
    ),
    (
        "google/type/money.proto",
        "package google.type; message Money { string currency_code = 1; int64 units = 2; int32 nanos = 3; }",
    ),
];

/// Every descriptor, and the services of the files that have HTTP rules.
pub(super) fn compile(
    folder: &Folder,
) -> Result<(DescriptorPool, Vec<ServiceDescriptor>), Diagnostic> {
    let option = format!("{HTTP})");
    // A vendored copy of Google's files has services too, which are not the folder's own.
    let is_vendored = |name: &str| name.split('/').rev().skip(1).any(|folder| folder == "google");
    let with_rules = folder.files.iter().filter(|(_, source)| source.text().contains(&option));
    let (vendored, own): (Vec<_>, Vec<_>) =
        with_rules.map(|(name, _)| name.as_str()).partition(|name| is_vendored(name));
    let roots = if own.is_empty() { vendored } else { own };

    let missing = Rc::default();
    let resolver = Resolver { folder: folder.clone(), missing: Rc::clone(&missing) };
    let mut compiler = protox::Compiler::with_file_resolver(resolver);
    compiler.open_files(&roots).map_err(|error| explain(&error, folder, &missing.borrow()))?;
    let pool = compiler.descriptor_pool();
    let files = roots.iter().filter_map(|name| pool.get_file_by_name(name));
    let services: Vec<_> = files.flat_map(|file| file.services().collect::<Vec<_>>()).collect();
    if services.is_empty() {
        let path = folder.path.display();
        return Err(Diagnostic::error(format!("no `.proto` file in `{path}` has a `{HTTP}` rule"))
            .help("name the folder that imports are relative to, or an OpenAPI file"));
    }
    Ok((pool, services))
}

fn explain(error: &protox::Error, folder: &Folder, missing: &BTreeSet<String>) -> Diagnostic {
    let location = || {
        // The compiler gives its position only in its `Debug` form, as `file:line:column: `.
        let (name, text) = (error.file()?, format!("{error:?}"));
        let mut numbers = text.strip_prefix(name)?.split(':').skip(1).map(str::parse::<usize>);
        let (line, column) = (numbers.next()?.ok()?, numbers.next()?.ok()?);
        Some(Location::at_line(folder.files.get(name)?, line, column))
    };
    let diagnostic = Diagnostic::error(error.to_string()).at(location());
    if missing.is_empty() || !diagnostic.message.contains("not defined") {
        return diagnostic;
    }
    let imports: Vec<_> = missing.iter().map(|name| format!("`{name}`")).collect();
    let (imports, path) = (imports.join(", "), folder.path.display());
    diagnostic
        .help(format!("if it is in an import that is missing ({imports}), copy that into `{path}`"))
}

struct Resolver {
    folder: Folder,
    missing: Rc<RefCell<BTreeSet<String>>>,
}

impl FileResolver for Resolver {
    fn open_file(&self, name: &str) -> Result<File, protox::Error> {
        let declared = DECLARATIONS.iter().find(|(declared, _)| *declared == name);
        let text = match (self.folder.files.get(name), declared) {
            (Some(source), _) => source.text().to_owned(),
            (None, Some((_, text))) => format!("syntax = \"proto3\"; {text}"),
            (None, None) => match GoogleFileResolver::new().open_file(name) {
                Ok(file) => return Ok(file),
                Err(_) => {
                    self.missing.borrow_mut().insert(name.to_owned());
                    String::new()
                }
            },
        };
        if nests_too_deep(&text) {
            let message = format!("`{name}` nests deeper than the limit of {MAX_DEPTH} levels");
            return Err(protox::Error::new(message));
        }
        let mut file = FileDescriptorProto::from(File::from_source(name, &text)?);
        for import in file.dependency.iter_mut().filter(|it| !it.starts_with("google/protobuf/")) {
            if let Some(found) = self.folder.find(name, import) {
                *import = found.to_owned();
            }
        }
        remove_foreign_options(&mut file);
        Ok(file.into())
    }
}

fn nests_too_deep(text: &str) -> bool {
    let code = text.lines().flat_map(|line| line.split("//").next().unwrap_or(line).bytes());
    let mut depths = code.scan(0_usize, |depth, byte| {
        *depth = (*depth + usize::from(byte == b'{')).saturating_sub(usize::from(byte == b'}'));
        Some(*depth)
    });
    depths.any(|depth| depth > MAX_DEPTH)
}

fn is_kept(option: &UninterpretedOption) -> bool {
    let is_ours = |name: &str| [HTTP, FIELD_BEHAVIOR].contains(&name.trim_start_matches('.'));
    option.name.first().is_some_and(|name| !name.is_extension || is_ours(&name.name_part))
}

/// Each kind of descriptor has its own type of options, and they share no trait.
macro_rules! clean {
    ($descriptors:expr) => {
        for options in $descriptors.into_iter().filter_map(|it| it.options.as_mut()) {
            options.uninterpreted_option.retain(is_kept);
        }
    };
}

fn remove_foreign_options(file: &mut FileDescriptorProto) {
    clean!([&mut *file]);
    clean!(&mut file.extension);
    clean!(&mut file.service);
    clean!(file.service.iter_mut().flat_map(|service| &mut service.method));
    clean_types(&mut file.message_type, &mut file.enum_type);
}

fn clean_types(messages: &mut [DescriptorProto], enums: &mut [EnumDescriptorProto]) {
    clean!(&mut *enums);
    clean!(enums.iter_mut().flat_map(|it| &mut it.value));
    clean!(&mut *messages);
    for message in messages {
        clean!(&mut message.field);
        clean!(&mut message.extension);
        clean!(&mut message.oneof_decl);
        clean_types(&mut message.nested_type, &mut message.enum_type);
    }
}
