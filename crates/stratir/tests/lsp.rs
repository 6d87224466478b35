//! The language server, over its real protocol. In a fixture, `‸` is the cursor and `«…»` are the expected ranges.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value as Json, json};

const URI: &str = "file:///a%20b/test.mlir";
const STRATIR: &str = env!("CARGO_BIN_EXE_stratir");

fn frame(body: impl ToString) -> String {
    let body = body.to_string();
    format!("Content-Length: {}\r\n\r\n{body}", body.len())
}

fn request(id: usize, method: &str, params: Json) -> String {
    frame(json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }))
}

fn notification(method: &str, params: Json) -> String {
    frame(json!({ "jsonrpc": "2.0", "method": method, "params": params }))
}

fn open(text: &str) -> String {
    notification("textDocument/didOpen", json!({ "textDocument": { "uri": URI, "version": 1, "text": text } }))
}

fn ask(id: usize, method: &str, position: Json, name: &str) -> String {
    let params = json!({ "textDocument": { "uri": URI }, "position": position, "newName": name });
    request(id, &format!("textDocument/{method}"), params)
}

fn whole_session(script: &str) -> String {
    let end = request(0, "shutdown", Json::Null) + &notification("exit", Json::Null);
    request(0, "initialize", json!({ "capabilities": {} })) + script + &end
}

fn messages(mut output: &str) -> Vec<Json> {
    let mut messages = Vec::new();
    while let Some((header, rest)) = output.split_once("\r\n\r\n") {
        let (body, rest) = rest.split_at(header.strip_prefix("Content-Length: ").unwrap().parse().unwrap());
        messages.push(serde_json::from_str(body).unwrap());
        output = rest;
    }
    messages
}

fn run(command: &mut Command, input: String) -> (Option<i32>, Vec<Json>) {
    let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut pipe = server.stdin.take().unwrap();
    std::thread::spawn(move || pipe.write_all(input.as_bytes()));
    let output = server.wait_with_output().unwrap();
    (output.status.code(), messages(&String::from_utf8(output.stdout).unwrap()))
}

/// What the server says between its answers to `initialize` and `shutdown`.
fn session(script: &str) -> Vec<Json> {
    let (status, messages) = run(Command::new(STRATIR).arg("lsp"), whole_session(script));
    assert_eq!(status, Some(0));
    messages[1..messages.len() - 1].to_vec()
}

fn end_of(text: &str) -> Json {
    json!({ "line": text.matches('\n').count(), "character": text.rsplit('\n').next().unwrap().encode_utf16().count() })
}

/// The text, the cursor and the ranges.
fn fixture(marked: &str) -> (String, Json, Vec<Json>) {
    let (mut text, mut cursor, mut start, mut ranges) = (String::new(), Json::Null, Json::Null, Vec::new());
    for c in marked.chars() {
        match c {
            '‸' => cursor = end_of(&text),
            '«' => start = end_of(&text),
            '»' => ranges.push(json!({ "start": start, "end": end_of(&text) })),
            _ => text.push(c),
        }
    }
    (text, cursor, ranges)
}

fn response(marked: &str, method: &str, name: &str) -> Json {
    let (text, cursor, _) = fixture(marked);
    session(&(open(&text) + &ask(1, method, cursor, name))).pop().unwrap()
}

fn each(list: &Json, pointer: &str) -> Vec<Json> {
    list.as_array().unwrap().iter().map(|item| item.pointer(pointer).unwrap().clone()).collect()
}

#[test]
fn diagnostics_follow_edits_in_each_part() {
    let (text, _, ranges) = fixture(
        "\u{FEFF}«%a» = arith.constant {s = \"😀é\"} 1 : i32 «%a» = arith.constant 2 : i32\r\n// -----\r\n\
         func.func @f() -> i32 {\r\n  «return» loc(\"x.c\":9:9)\r\n}\r\n// -----\r\n«arith.adi»",
    );
    let edits = [(2, "%b", 1), (3, "", 3)].map(|(version, new, range)| {
        let changes = json!([{ "range": ranges[range], "text": new }]);
        let params = json!({ "textDocument": { "uri": URI, "version": version }, "contentChanges": changes });
        notification("textDocument/didChange", params)
    });
    let close = notification("textDocument/didClose", json!({ "textDocument": { "uri": URI } }));
    let said = session(&(open(&text) + &ask(1, "hover", end_of(""), "") + &edits.concat() + &close));
    let first = &said[0]["params"]["diagnostics"];
    assert_eq!(each(first, "/range"), ranges[1..]);
    assert_eq!(first[0]["relatedInformation"][0]["location"]["range"], ranges[0]);
    assert!(first[2]["message"].as_str().unwrap().contains("did you mean `arith.addi`?"));
    let [.., edited, closed] = &said[..] else { panic!() };
    assert_eq!(edited["params"]["version"], 3);
    assert_eq!(each(&edited["params"]["diagnostics"], "/range"), ranges[2..3]);
    assert_eq!(closed["params"]["diagnostics"], json!([]));
}

#[test]
fn names_are_found_in_their_scopes_whether_or_not_the_file_parses() {
    let cases = [
        "func.func @f(«%a»: i32) -> i32 { return «%‸a» : i32 }\nfunc.func @g(%a: i32) -> i32 { return %a : i32 }",
        "func.func @f(%n: index) {\n scf.for «%i» = %n to %n step %n { %0 = arith.addi «%i‸», %n : index }\n\
         scf.for %i = %n to %n step %n { }\n return }",
        "func.func @f(«%n»: index) {\n scf.forall (%i, %j) in («‸%n», «%n») { }\n return }",
        "func.func @f() {\n scf.forall («%i») in (4) { %0 = arith.addi «%‸i», «%i» : index }\n\
         %i = arith.constant 0 : index\n return }",
        "func.func @f(%c: i1) -> i1 {\n «%0»:2 = scf.if %c -> (i1, i1) {\n %0 = arith.ori %c, %c : i1\n\
         scf.yield %0, %0 : i1, i1\n } else { scf.yield %c, %c : i1, i1 }\n return «%‸0»#1 : i1 }",
        "func.func @f(%c: i1) {\n cf.br «^‸b»(%c : i1)\n«^b»(%d: i1):\n cf.cond_br %d, «^b»(%d : i1), ^c\n^c: return }\n\
         func.func @g() { cf.br ^b\n^b: return }",
        "func.func @f() -> i1 { cf.br ^b\n^a: return «%‸x» : i1\n^b: «%x» = arith.constant true\n cf.br ^a }",
        "func.func private «@f»()\nmodule @m { func.func private @f() }\n\
         func.func @g() attributes {a = @m::@f} { call «@\"‸f\"»() : () -> () // @f\n return }",
        "func.func private @f() attributes {a = @m::«@‸f»}\nmodule @m { func.func private «@f»() }",
        "func.func private @g() attributes {a = «@‸f»}\n\
         \"func.func\"() <{sym_name = «\"f\"», sym_visibility = \"private\", function_type = () -> ()}> ({}) : () -> ()",
        "«!t» = i32\n#t = 1 : «!t»\nfunc.func private @f(«!‸t») attributes {a = #t}\n// -----\n!t = f32",
        "«#m» = affine_map<(d0) -> (d0)>\nfunc.func private @f(memref<4xf32, «#‸m»>)",
    ];
    for (case, end) in cases.iter().flat_map(|case| [(case, ""), (case, "\n%z = what(")]) {
        let (text, cursor, ranges) = fixture(&format!("{case}{end}"));
        let said = session(&(open(&text) + &ask(1, "references", cursor, "")));
        assert_eq!(said[0]["params"]["diagnostics"] == json!([]), end.is_empty(), "{text}\n{}", said[0]);
        assert_eq!(each(&said[1]["result"], "/range"), ranges, "{text}");
    }
    let unclosed = "func.func @f(«%a»: i32) {\n  call @g(%a, \n  %b = arith.addi %‸a,";
    assert_eq!(each(&response(unclosed, "definition", "")["result"], "/range"), fixture(unclosed).2);
}

#[test]
fn hover_shows_pages_and_types() {
    let text = "func.func @f(%a: f32 loc(unknown), %p: !llvm.ptr) -> i1 {\n %c = arith.constant 1 : i8 loc(\"x\":1:1)\n\
                %r:2 = arith.addui_extended %c, %c : i8, i1\n return %r#1 : i1 }";
    let cases = [
        ("%a", "%a : f32\n```\n\nArgument of a block of `func.func`"),
        ("%c,", "%c : i8\n```\n\nResult of `arith.constant`, on line 2"),
        ("%r#", "%r#1 : i1\n"),
        ("arith.addui", "| `overflow` | result |"),
        ("return", "func.return"),
        ("!llvm.ptr", "!llvm.ptr"),
    ];
    for (place, expected) in cases {
        let hover = response(&text.replace(place, &format!("‸{place}")), "hover", "");
        assert!(hover["result"]["contents"]["value"].as_str().unwrap().contains(expected), "{hover}");
    }
}

#[test]
fn rename_edits_each_mention_or_refuses() {
    let value = "func.func @f(«%‸a»: i1) {\n scf.if «%a» { %inner = arith.constant 1 }\n return }\n\
                 func.func @g(%other: i1) { return }";
    assert_eq!(response(value, "prepareRename", "")["result"]["range"], fixture(value).2[0]);
    let symbol = "func.func private «@‸f»() attributes {a = «@f»}\nfunc.func private @g()";
    for (text, name, new) in [(value, "other", "%other"), (value, "%7", "%7"), (symbol, "\"é x\"", "@\"é x\"")] {
        let edits = &response(text, "rename", name)["result"]["changes"][URI];
        assert_eq!((each(edits, "/range"), each(edits, "/newText")), (fixture(text).2, vec![json!(new); 2]));
    }
    let alias = "#‸a = 1\n#b = 2";
    let refused =
        [(value, "inner"), (value, "1a"), (value, ""), (value, "^a"), (symbol, "g"), (alias, "a.b"), (alias, "b")];
    for (text, name) in refused {
        assert_eq!(response(text, "rename", name)["error"]["code"], -32803, "{name}");
    }
}

#[test]
fn completion_offers_what_fits() {
    let start = "!t = i1\nfunc.func @g(%other: i1) { return }\nfunc.func @f(%a: i1) {\n\
                 scf.if %a { %inner = arith.constant 1 }\n %b = arith.constant 2\n";
    let labels = |end: &str| each(&response(&format!("{start}{end}"), "completion", "")["result"], "/label");
    assert_eq!(labels("%c = arith.addi %‸\n %later = arith.constant 3"), ["%a", "%b"]);
    assert_eq!(labels("call @‸"), ["@g", "@f"]);
    assert!(labels("// arith.‸").is_empty());
    let offers = [
        ("%c = arith.ad‸", "arith.addi"),
        ("ret‸", "return"),
        ("%c = ub.poison : !‸", "!t"),
        ("%c = ub.poison : !llvm.‸", "!llvm.ptr"),
        ("%c = ub.poison : ten‸", "tensor"),
        ("return {a = #ar‸", "#arith.fastmath"),
    ];
    for (end, label) in offers {
        assert!(labels(end).contains(&json!(label)), "{end}");
    }
}

#[test]
fn the_outline_nests_symbols() {
    let text = "#a = 1\nmodule @m {\n «func.func @f() { return }»\n «memref.global @g : memref<1xf32>»\n}";
    let outline = &response(text, "documentSymbol", "")["result"];
    assert_eq!(each(outline, "/name"), ["#a", "@m"]);
    assert_eq!(each(&outline[1]["children"], "/range"), fixture(text).2);
}

#[test]
fn every_request_is_answered_at_each_stage_of_typing() {
    let text = "#m = [\"é\\\"😀\"]\r\n// -----\nmodule @\"é\" { func.func @f(%a: !t<1>) {\n^b(%c: i1 loc(#l)):\n\
                %r:2, %s = \"a.b\"(%a#0) ({ é }) {sym_name = \"x\", y = @a::@b} }}}\n// -----";
    let methods = ["hover", "completion", "definition", "references", "prepareRename", "documentSymbol"];
    let script = text
        .char_indices()
        .flat_map(|(at, _)| [(&text[..at], at), (&text[at..], 0)])
        .map(|(text, at)| open(text) + &methods.map(|method| ask(1, method, end_of(&text[..at]), "")).concat());
    for message in session(&script.collect::<String>()) {
        assert!(message.get("error").is_none() && !message.to_string().contains("panicked"), "{message}");
    }
}

#[test]
fn only_exit_ends_the_server() {
    let script = [
        frame("{not json"),
        "Content-Length: many\r\n\r\n{}".to_owned(),
        frame("[]"),
        frame(r#"{"id": 1}"#),
        request(2, "no/such", Json::Null),
        request(3, "textDocument/hover", json!(7)),
        ask(4, "hover", end_of(""), ""),
        open(""),
        ask(5, "hover", json!({ "line": -1 }), ""),
        ask(6, "hover", json!({ "line": u64::MAX, "character": 99 }), ""),
    ];
    let said = session(&script.concat());
    let codes: Vec<_> = said.iter().filter_map(|message| message["error"]["code"].as_i64()).collect();
    assert_eq!(codes, [-32700, -32700, -32600, -32600, -32601, -32602, -32602, -32602]);
    assert_eq!(said.last().unwrap(), &json!({ "jsonrpc": "2.0", "id": 6, "result": null }));

    let early = request(1, "shutdown", Json::Null) + &notification("exit", Json::Null);
    let (status, said) = run(Command::new(STRATIR).arg("lsp"), early);
    assert_eq!((status, &said[0]["error"]["code"]), (Some(1), &json!(-32002)));
}

#[test]
fn a_link_starts_the_server_and_takes_its_flags() {
    let folder = tempfile::tempdir().unwrap();
    let link = folder.path().join("mlir-lsp-server");
    std::os::unix::fs::symlink(STRATIR, &link).unwrap();
    let input = whole_session(&open(r#""my.op"() : () -> ()"#));
    let (status, said) = run(Command::new(link).arg("--allow-unregistered-dialect"), input);
    assert_eq!((status, &said[1]["params"]["diagnostics"]), (Some(0), &json!([])));
}

#[test]
fn the_server_knows_the_dialects_of_its_context() {
    let input = whole_session(&(open("arith.constant 1") + &ask(1, "completion", end_of(""), "")));
    let mut output = Vec::new();
    assert!(stratir::lsp::serve(&stratir::Context::new, &mut input.as_bytes(), &mut output).unwrap());
    let said = messages(&String::from_utf8(output).unwrap());
    assert_eq!(each(&said[1]["params"]["diagnostics"], "/range/end/character"), [14]);
    let labels = each(&said[2]["result"], "/label");
    assert!(labels.contains(&json!("module")) && !labels.contains(&json!("arith.constant")));
}
