//! `update`, and what `diff` says of the same change.

#![cfg(feature = "cli")]
#![allow(clippy::unwrap_used)]

use std::fs;

use tempfile::TempDir;

use crate::command::run;

const OLD: &str = "openapi: 3.0.3
paths:
  /runs/:
    get: {operationId: read_runs_runs__get}
    post: {operationId: startRun}
  /runs/find: {post: {operationId: findRuns}}
  /runs/{id}: {delete: {operationId: dropRun}}
  /old: {get: {operationId: old}}
";
const NEW: &str = "openapi: 3.0.3
paths:
  /runs/:
    get: {operationId: read_runs}
    post: {operationId: createRun}
  /runs/find: {get: {operationId: findRuns}}
  /runs/{id}/drop: {post: {operationId: dropRun}}
  /fresh: {get: {operationId: fresh}}
";

struct Project(TempDir);

impl Project {
    fn new(curation: &str) -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        for (name, text) in [("old.yaml", OLD), ("new.yaml", NEW), ("tools.toml", curation)] {
            fs::write(project.path(name), text).unwrap();
        }
        let [dir, spec, tools] = ["p", "old.yaml", "tools.toml"].map(|it| project.path(it));
        assert_eq!(run(&["new", &dir, "--spec", &spec, "--tools", &tools]).0, 0);
        project
    }

    fn path(&self, file: &str) -> String {
        self.0.path().join(file).to_str().unwrap().to_owned()
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap()
    }

    fn update(&self) -> (i32, String, String) {
        run(&["update", &self.path("p"), "--spec", &self.path("new.yaml")])
    }
}

#[test]
fn ids_are_rewritten_and_all_else_is_kept() {
    let project = Project::new(
        "# Ours.
[[tool]]
operation = 'read_runs_runs__get' # the main one
description = 'Our words.'

[[tool]]
operation = 'old'
[tool.hints]
open_world = false

[[tool]]
operation = 'startRun' # careful

[[rule]]
tools = ['startRun']
toolset = 'runs'
",
    );
    let (status, said, _) = project.update();
    assert_eq!(status, 0);
    assert_eq!(
        project.read("p/tools.toml"),
        r#"# Ours.
[[tool]]
operation = "read_runs" # the main one
description = 'Our words.'

# The API no longer has this operation.
# [[tool]]
# operation = 'old'
# [tool.hints]
# open_world = false

[[tool]]
operation = "createRun" # careful
name = "start_run"

[[rule]]
tools = ["createRun"]
toolset = 'runs'
"#
    );
    for line in ["old: the operation is gone", "fresh: the operation is newly available", "2 tools"]
    {
        assert!(said.contains(line), "{line} in {said}");
    }
    assert_eq!(project.read("p/api/new.yaml"), NEW);
    assert!(project.read("p/build.rs").contains(r#""api/new.yaml""#));

    let once = project.read("p/tools.toml");
    assert_eq!((project.update().0, project.read("p/tools.toml")), (0, once));
}

#[test]
fn the_short_form_of_tables_is_rewritten_too() {
    let project = Project::new("tool = [{ operation = 'old' }, { operation = 'startRun' }]\r\n");
    assert_eq!(project.update().0, 0);
    let curation = project.read("p/tools.toml");
    assert!(
        curation.ends_with("\n { operation = \"createRun\", name = \"start_run\" }]\n"),
        "{curation}"
    );
}

#[test]
fn a_write_never_becomes_a_read_or_stops_asking_even_beside_an_error() {
    let project = Project::new(
        "tool = [{ operation = 'findRuns' }, { operation = 'dropRun' }, { operation = 'old' }]
[[rule]]
tools = ['old']
",
    );
    let (status, _, errors) = project.update();
    assert!(status == 1 && errors.contains("`old` matches no tool"), "{errors}");
    let mended = project.read("p/tools.toml").replace("tools = ['old']", "");
    fs::write(project.path("p/tools.toml"), mended).unwrap();
    let (spec, tools) = (project.path("p/api/new.yaml"), project.path("p/tools.toml"));
    let module = run(&["expand", &spec, "--tools", &tools]).1;
    assert!(!module.contains("Hints::READ") && module.contains("confirm: true"), "{module}");
}

#[test]
fn nothing_is_written_if_the_new_document_cannot_be_read() {
    let project = Project::new("[[tool]]\noperation = 'startRun'\n");
    fs::write(project.path("new.yaml"), "{").unwrap();
    assert_eq!(project.update().0, 1);
    assert_eq!(project.read("p/tools.toml"), project.read("tools.toml"));
    assert!(project.read("p/build.rs").contains("old.yaml"));
}

#[test]
fn a_new_id_is_a_break_only_if_a_tools_name_goes_with_it() {
    let project =
        Project::new("tool = [{ operation = 'read_runs_runs__get' }, { operation = 'startRun' }]");
    let [old, new, tools] = ["old.yaml", "new.yaml", "tools.toml"].map(|it| project.path(it));
    assert_eq!(run(&["diff", &old, &new, "--tools", &tools]).0, 0);
    let said = run(&["diff", &old, &new]).1;
    assert!(
        said.contains("break: startRun: the operation has its tool `start_run` renamed"),
        "{said}"
    );
    assert!(!said.contains("break: read_runs"), "{said}");
}
