//! The keywords that came after LLVM 14. They are replaced in an op's finished text, so that one table serves every
//! place that writes flags and attributes.

use super::super::writer::Writer;

/// Promises and hints, without which a program means the same.
const LEFT_OUT: &str = "allocalign allockind allocptr captures coro_elide_safe coro_only_destroy_when_complete \
    dead_on_return dead_on_unwind disjoint fn_ret_thunk_extern hybrid_patchable initializes nneg \
    nocreateundeforpoison nodivergencesource nofpclass nosanitize_bounds nusw optdebug range samesign \
    sanitize_alloc_token sanitize_numerical_stability sanitize_realtime sanitize_realtime_blocking sanitize_type \
    skipprofile writable";

/// Instructions that took none of [`FLAGS`].
const UNFLAGGED: [&str; 6] = ["fpext", "fptrunc", "getelementptr", "sitofp", "trunc", "uitofp"];
const FLAGS: [&str; 10] = ["afn", "arcp", "contract", "fast", "ninf", "nnan", "nsw", "nsz", "nuw", "reassoc"];

/// Operations of `atomicrmw` and instructions that have no old form.
const MISSING: [&str; 9] =
    ["fmax", "fmaximum", "fmin", "fminimum", "ptrtoaddr", "udec_wrap", "uinc_wrap", "usub_cond", "usub_sat"];

fn is_in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || "$._-%@!#".contains(c)
}

/// The old attributes that promise as much of `memory(accesses)` as they can, each after a space.
fn memory(accesses: &str) -> String {
    let kinds = accesses.split(", ").map(|access| access.split_once(": ").unwrap_or(("", access)));
    let used: Vec<_> = kinds.filter(|&(_, kind)| kind != "none").collect();
    let only = |places: &[&str]| used.iter().all(|(place, _)| places.contains(place));
    let all = |wanted| used.iter().all(|&(_, kind)| kind == wanted);
    if used.is_empty() {
        return " readnone".to_owned();
    }
    let places = [
        (only(&["argmem"]), " argmemonly"),
        (only(&["inaccessiblemem"]), " inaccessiblememonly"),
        (only(&["argmem", "inaccessiblemem"]), " inaccessiblemem_or_argmemonly"),
    ];
    let kinds = [(all("read"), " readonly"), (all("write"), " writeonly")];
    [&places[..], &kinds].iter().filter_map(|choices| Some(choices.iter().find(|choice| choice.0)?.1)).collect()
}

impl Writer<'_> {
    /// Writes `text` in the words of LLVM 14. Names start with a sigil and strings hold no quote, so neither is touched.
    pub(super) fn old_words(&mut self, mut text: &str) {
        let mut takes_flags = true;
        while let Some(start) = text.find(|c| c == '"' || is_in_word(c)) {
            self.put(&text[..start]);
            text = &text[start..];
            let length = match text.strip_prefix('"') {
                Some(string) => string.find('"').map(|end| end + 2),
                None => text.find(|c| !is_in_word(c)),
            };
            let (word, rest) = text.split_at(length.unwrap_or(text.len()));
            let is_keyword = word.starts_with(|c: char| c.is_ascii_lowercase()) && !rest.starts_with(':');
            let bracketed = rest.strip_prefix('(').filter(|_| is_keyword).and_then(|rest| rest.split_once(')'));
            let (arguments, after) = bracketed.unwrap_or(("", rest));
            let old = match word {
                _ if !is_keyword => None,
                "memory" => Some(memory(arguments)),
                "uwtable" => Some(" uwtable".to_owned()),
                "presplitcoroutine" => Some(" \"coroutine.presplit\"=\"0\"".to_owned()),
                _ if !takes_flags && FLAGS.contains(&word) => Some(String::new()),
                _ => LEFT_OUT.split(' ').any(|new| new == word).then(String::new),
            };
            if MISSING.contains(&word) {
                self.lacks(&format!("`{word}`"));
            } else if word == "target" && !arguments.is_empty() {
                self.lacks("a target extension type");
            }
            if let Some(old) = old {
                self.out.truncate(self.out.len() - usize::from(self.out.ends_with(' ')));
                self.put(&*old);
                text = after;
            } else {
                takes_flags = !UNFLAGGED.contains(&word) && (takes_flags || word != "inbounds");
                self.put(word);
                text = rest;
            }
        }
        self.put(text);
    }
}
