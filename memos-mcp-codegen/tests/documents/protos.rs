//! A folder of `.proto` files as a document.

use memos_mcp_codegen::Checked;
use memos_mcp_codegen::document::Document;
use serde_json::{Value, json};

use crate::{Folder, flaw, warnings, yaml};

const BOOK: &str = r#"syntax = "proto3";
package library.v1;
import "google/api/field_behavior.proto";
import "google/protobuf/timestamp.proto";
import "google/protobuf/wrappers.proto";
import "validate/validate.proto";

// A book. (-- For the linter. --)
message Book {
  string name = 1;
  // Its title.
  string title = 2 [(google.api.field_behavior) = REQUIRED, (validate.rules).string.min_len = 1];
  google.protobuf.Timestamp create_time = 3 [(google.api.field_behavior) = OUTPUT_ONLY];
  map<string, int64> counts = 4;
  enum Cover { COVER_UNSPECIFIED = 0; HARD = 1; }
  oneof form { Cover cover = 5; bytes scan = 6 [json_name = "image"]; }
  repeated Book sequels = 7;
  google.protobuf.BoolValue lent = 8;
}
"#;

const SERVICE: &str = r#"syntax = "proto3";
package library.v1;
import "library/book.proto";
import "google/api/annotations.proto";
import "google/protobuf/empty.proto";

service Library {
  // Finds books.
  rpc ListBooks(ListRequest) returns (Page) {
    option (google.api.http) = {
      get: "/v1/{parent=shelves/*}/books"
      additional_bindings { get: "/v1/files/{parent=**}" response_body: "books" }
    };
  }
  rpc UpdateBook(UpdateRequest) returns (Book) {
    option (google.api.http) = { patch: "/v1/{book.name=shelves/*/books/*}" body: "book" };
  }
  rpc Move(MoveRequest) returns (google.protobuf.Empty) {
    option (google.api.http).post = "/v1/books/{book_id}:move";
    option (google.api.http).body = "*";
  }
  rpc Watch(ListRequest) returns (stream Book) { option (google.api.http).get = "/v1/watch"; }
  rpc Slip(ListRequest) returns (Book) { option (google.api.http).get = "/v1/slip/{id}"; }
  rpc Internal(ListRequest) returns (Book);
}
message ListRequest {
  string parent = 1;
  int32 page_size = 2; // At most this many.
  message Range { uint32 from_year = 1; Range except = 2; }
  Range range = 3;
}
message Page { repeated Book books = 1; }
message UpdateRequest { Book book = 1; bool dry_run = 2; }
message MoveRequest { int32 book_id = 1; string shelf = 2; }
"#;

fn folder(service: &str) -> Folder {
    Folder::with(&[("proto/library/book.proto", BOOK), ("proto/library/service.proto", service)])
}

fn library() -> Document {
    folder(SERVICE).load("proto").unwrap()
}

fn parameters(operation: &Value) -> Vec<String> {
    let parameters = operation["parameters"].as_array().unwrap().iter();
    parameters.map(|it| format!("{} {}", it["in"], it["name"]).replace('"', "")).collect()
}

#[test]
fn http_rules_become_operations() {
    let document = library();
    let paths = &document.root()["paths"];
    let list = &paths["/v1/shelves/{shelf}/books"]["get"];
    assert_eq!([&list["operationId"], &list["description"]], ["Library_ListBooks", "Finds books."]);
    assert_eq!(parameters(list), ["path shelf", "query pageSize", "query range.fromYear"]);
    assert_eq!(list["parameters"][1]["description"], "At most this many.");
    assert_eq!(warnings(&document)[0], "`range.except` is left out: a query cannot hold its type");

    let files = &paths["/v1/files/{parent}"]["get"];
    assert_eq!(files["operationId"], "Library_ListBooks_2");
    assert_eq!(files["parameters"][0]["allowReserved"], true);
    assert_eq!(files["responses"]["200"]["content"]["application/json"]["schema"]["type"], "array");

    let update = &paths["/v1/shelves/{shelf}/books/{book}"]["patch"];
    assert_eq!(parameters(update), ["path shelf", "path book", "query dryRun"]);
    let body = &update["requestBody"]["content"]["application/json"]["schema"];
    assert_eq!(body["$ref"], "#/components/schemas/Book");

    let moved = &paths["/v1/books/{bookId}:move"]["post"];
    assert_eq!(parameters(moved), ["path bookId"]);
    assert_eq!(moved["parameters"][0]["schema"]["type"], "integer");
    assert_eq!(moved["responses"]["200"]["content"], json!({}));
}

#[test]
fn messages_follow_the_json_mapping() {
    let expected = yaml(
        "{type: object, description: A book., required: [title], properties: {
          name: {type: string},
          title: {type: string, description: Its title.},
          createTime: {type: string, format: date-time, readOnly: true},
          counts: {type: object, additionalProperties: {type: string, format: int64}},
          cover: {allOf: [{$ref: '#/components/schemas/Book_Cover'}], description: 'Not together with `image`.'},
          image: {type: string, format: byte, description: 'Not together with `cover`.'},
          sequels: {type: array, items: {$ref: '#/components/schemas/Book'}},
          lent: {type: boolean}}}",
    );
    let document = library();
    let schemas = &document.root()["components"]["schemas"];
    assert_eq!(schemas["Book"], expected);
    assert_eq!(schemas["Book_Cover"]["enum"], json!(["COVER_UNSPECIFIED", "HARD"]));
}

#[test]
fn an_rpc_that_cannot_be_a_tool_costs_only_itself() {
    let document = library();
    let paths = &document.root()["paths"];
    assert!(flaw(&document, &paths["/v1/watch"]["get"]).starts_with("the rpc streams"));
    assert_eq!(
        flaw(&document, &paths["/v1/slip/{id}"]["get"]),
        "the HTTP rule names the field `id`, which `ListRequest` does not have"
    );
    let checked = Checked::all(&document);
    assert_eq!((checked.listings().len(), checked.tools()), (6, 4));
}

#[test]
fn a_new_field_is_a_typed_argument_described_by_its_comment() {
    let added = SERVICE.replace("dry_run = 2;", "dry_run = 2;\n// Days to wait.\nint32 delay = 3;");
    let code = Checked::all(&folder(&added).load("proto").unwrap()).expand().unwrap();
    let (before, _) = code.split_once("pub delay: Option<i32>").unwrap();
    assert!(before.rsplit_once("pub ").unwrap().1.contains("/// Days to wait."), "{before}");
}

#[test]
fn the_folder_may_be_above_or_below_the_root_of_the_imports() {
    for path in ["", "proto/library"] {
        assert_eq!(folder(SERVICE).load(path).unwrap().root(), library().root());
    }
}

#[test]
fn declarations_and_errors_have_their_place() {
    let good = folder(&format!("\u{feff}{}", SERVICE.replace('\n', "\r\n")));
    let place = good.load("proto").unwrap().locate("/paths/~1v1~1watch/get").unwrap();
    assert_eq!(&place.source.text()[place.span.clone()], "Watch");
    assert_eq!(good.relative(place), "proto/library/service.proto:22");

    let error = |from, to| folder(&SERVICE.replace(from, to)).load("proto").unwrap_err();
    let unknown = error("repeated Book", "repeated Boko");
    assert!(unknown.contains("--> proto/library/service.proto:32:25"), "{unknown}");
    assert!(unknown.contains("`validate/validate.proto`"), "{unknown}");
    assert!(error("Page {", "Page").contains("--> proto/library/service.proto:32:"));
    assert!(error("(google.api.http)", "(other)").contains("has a `google.api.http` rule"));
    let deep = "message M {".repeat(10_000);
    assert!(error("message Page {", &deep).contains("deeper than the limit of 50 levels"));
}
