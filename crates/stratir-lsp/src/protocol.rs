//! Messages on the wire.
//!
//! `lsp-server` writes them. Its reader cannot go on after a damaged frame, nor tell whose request was malformed.

use std::io::{self, BufRead, Read, Write};

use lsp_server::{ErrorCode, Message, RequestId, Response};
use serde_json::{Value as Json, json};

pub type Answer<T = Json> = Result<T, Refusal>;

/// Why a request gets no result.
pub struct Refusal {
    pub code: ErrorCode,
    pub message: String,
}

impl Refusal {
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }

    pub fn missing(parameter: &str) -> Self {
        Self::new(ErrorCode::InvalidParams, format!("`{parameter}` is missing, or of the wrong type"))
    }

    pub fn failed(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::RequestFailed, message)
    }
}

/// The next message, or none at the end of the input.
pub fn read(input: &mut dyn BufRead) -> io::Result<Option<Answer>> {
    let (mut length, mut has_header) = (None, false);
    loop {
        let mut line = Vec::new();
        if input.read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        if has_header && line.trim().is_empty() {
            break;
        }
        has_header |= !line.trim().is_empty();
        // What is left of a damaged frame comes before the next header, on the same line.
        if let Some((_, value)) = line.rsplit_once("content-length:") {
            length = value.trim().parse().ok();
        }
    }
    let unreadable = |why: String| Refusal::new(ErrorCode::ParseError, why);
    let Some(length) = length else { return Ok(Some(Err(unreadable("the header gives no length".into())))) };
    let mut body = Vec::new();
    input.take(length).read_to_end(&mut body)?;
    Ok(Some(serde_json::from_slice(&body).map_err(|error| unreadable(format!("the message is not JSON: {error}")))))
}

pub fn respond(mut output: &mut dyn Write, id: RequestId, answer: Answer) -> io::Result<()> {
    Message::from(match answer {
        Ok(result) => Response { id, result: Some(result), error: None },
        Err(Refusal { code, message }) => Response::new_err(id, code as i32, message),
    })
    .write(&mut output)
}

/// Answers a message whose id cannot be read.
pub fn reject(output: &mut dyn Write, Refusal { code, message }: Refusal) -> io::Result<()> {
    let body =
        json!({ "jsonrpc": "2.0", "id": null, "error": { "code": code as i32, "message": message } }).to_string();
    write!(output, "Content-Length: {}\r\n\r\n{body}", body.len())?;
    output.flush()
}

pub fn notify(mut output: &mut dyn Write, method: &str, params: Json) -> io::Result<()> {
    Message::from(lsp_server::Notification { method: method.to_owned(), params }).write(&mut output)
}
