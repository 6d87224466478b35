//! The life of a session, the open files, and which function answers which request.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, BufReader, Read, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

use lsp_server::ErrorCode;
use serde_json::{Value as Json, json};
use stratir_ir::Context;

use crate::document::{Dialects, Document, View};
use crate::protocol::{self, Answer, Refusal};
use crate::{complete, hover, navigate};

/// Speaks the Language Server Protocol until the client sends `exit` or closes `input`. Gives whether it had asked for
/// `shutdown` first, which the protocol makes the condition of exit status 0.
///
/// Each version of a file is read into a context of its own from `new_context`, since a context never shrinks.
///
/// Fails only if reading or writing does.
pub fn serve(new_context: &dyn Fn() -> Context, input: &mut dyn Read, output: &mut dyn Write) -> io::Result<bool> {
    let (dialects, documents, unpublished) = (Dialects::new(new_context), BTreeMap::new(), BTreeSet::new());
    let mut server = Server { dialects, documents, unpublished, stage: Stage::New, output };
    let mut input = BufReader::with_capacity(1 << 16, input);
    while let Some(message) = protocol::read(&mut input)? {
        let method = message.as_ref().ok().and_then(|message| message["method"].as_str());
        if method != Some("textDocument/didChange") {
            server.publish()?;
        }
        match message {
            Ok(message) if message["method"] == "exit" => break,
            Ok(message) => server.receive(&message)?,
            Err(refusal) => protocol::reject(server.output, refusal)?,
        }
        // Keystrokes that piled up during a check are checked together.
        if input.buffer().is_empty() {
            server.publish()?;
        }
    }
    Ok(server.stage == Stage::ShutDown)
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    New,
    Running,
    ShutDown,
}

struct Server<'a> {
    dialects: Dialects<'a>,
    documents: BTreeMap<String, Document>,
    /// The files whose diagnostics at the client are out of date.
    unpublished: BTreeSet<String>,
    stage: Stage,
    output: &'a mut dyn Write,
}

impl Server<'_> {
    fn receive(&mut self, message: &Json) -> io::Result<()> {
        let invalid = |why| Refusal::new(ErrorCode::InvalidRequest, why);
        let (method, params) = (message["method"].as_str(), &message["params"]);
        match (message.get("id").map(|id| serde_json::from_value(id.clone())), method) {
            (Some(Ok(id)), Some(method)) => {
                let answer = catch_unwind(AssertUnwindSafe(|| self.request(method, params)));
                let crashed = |_| Err(Refusal::new(ErrorCode::InternalError, "the server panicked; see its log"));
                protocol::respond(self.output, id, answer.unwrap_or_else(crashed))
            }
            (Some(_), None) if message.get("result").or(message.get("error")).is_some() => Ok(()),
            (Some(Ok(id)), None) => protocol::respond(self.output, id, Err(invalid("the request has no method"))),
            (Some(Err(_)), _) => protocol::reject(self.output, invalid("an id is a string or a 32-bit integer")),
            (None, None) => protocol::reject(self.output, invalid("the message has no method")),
            (None, Some(method)) => self.notification(method, params).or_else(|refusal| {
                let message = format!("{method}: {}", refusal.message);
                protocol::notify(self.output, "window/logMessage", json!({ "type": 1, "message": message }))
            }),
        }
    }

    fn request(&mut self, method: &str, params: &Json) -> Answer {
        let answer: fn(&View, &Json) -> Answer = match (self.stage, method) {
            (Stage::New, "initialize") => {
                self.stage = Stage::Running;
                return Ok(introduction());
            }
            (Stage::New, _) => return Err(Refusal::new(ErrorCode::ServerNotInitialized, "`initialize` comes first")),
            (Stage::ShutDown, _) => return Err(Refusal::new(ErrorCode::InvalidRequest, "the server has shut down")),
            (_, "initialize") => return Err(Refusal::new(ErrorCode::InvalidRequest, "`initialize` comes only once")),
            (_, "shutdown") => {
                self.stage = Stage::ShutDown;
                return Ok(Json::Null);
            }
            (_, "textDocument/hover") => hover::hover,
            (_, "textDocument/completion") => complete::complete,
            (_, "textDocument/definition") => navigate::definition,
            (_, "textDocument/references") => navigate::references,
            (_, "textDocument/prepareRename") => navigate::prepare_rename,
            (_, "textDocument/rename") => navigate::rename,
            (_, "textDocument/documentSymbol") => navigate::outline,
            _ => return Err(Refusal::new(ErrorCode::MethodNotFound, format!("there is no method `{method}`"))),
        };
        let uri = uri(params)?;
        answer(&self.documents.get(uri).ok_or_else(|| not_open(uri))?.view(uri, &self.dialects), params)
    }

    fn notification(&mut self, method: &str, params: &Json) -> Answer<()> {
        let file = &params["textDocument"];
        match method {
            _ if self.stage != Stage::Running => return Ok(()),
            "textDocument/didOpen" => {
                let text = file["text"].as_str().ok_or_else(|| Refusal::missing("text"))?;
                self.documents.insert(uri(params)?.to_owned(), Document::new(text, file["version"].as_i64()));
            }
            "textDocument/didChange" => {
                let uri = uri(params)?;
                let changes = params["contentChanges"].as_array().ok_or_else(|| Refusal::missing("contentChanges"))?;
                self.documents.get_mut(uri).ok_or_else(|| not_open(uri))?.change(changes, file["version"].as_i64())?;
            }
            "textDocument/didClose" => _ = self.documents.remove(uri(params)?),
            _ => return Ok(()),
        }
        self.unpublished.insert(uri(params)?.to_owned());
        Ok(())
    }

    fn publish(&mut self) -> io::Result<()> {
        for uri in std::mem::take(&mut self.unpublished) {
            let mut params = json!({ "uri": uri, "diagnostics": [] });
            if let Some(document) = self.documents.get(&uri) {
                params["diagnostics"] = document.view(&uri, &self.dialects).checked.diagnostics.clone().into();
                document.version.into_iter().for_each(|version| params["version"] = version.into());
            }
            protocol::notify(self.output, "textDocument/publishDiagnostics", params)?;
        }
        Ok(())
    }
}

fn uri(params: &Json) -> Answer<&str> {
    params["textDocument"]["uri"].as_str().ok_or_else(|| Refusal::missing("textDocument.uri"))
}

fn not_open(uri: &str) -> Refusal {
    Refusal::new(ErrorCode::InvalidParams, format!("`{uri}` is not open"))
}

fn introduction() -> Json {
    const INCREMENTAL: u8 = 2;
    json!({
        "serverInfo": { "name": "stratir", "version": env!("CARGO_PKG_VERSION") },
        "capabilities": {
            "positionEncoding": "utf-16",
            "textDocumentSync": { "openClose": true, "change": INCREMENTAL },
            "hoverProvider": true,
            "definitionProvider": true,
            "referencesProvider": true,
            "renameProvider": { "prepareProvider": true },
            "documentSymbolProvider": true,
            "completionProvider": { "triggerCharacters": ["%", "^", "@", "!", "#", "."] },
        },
    })
}
