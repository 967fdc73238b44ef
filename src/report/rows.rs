//! Text for a terminal: lines, and rows that have a label.

use std::fmt::Display;

use crate::log::printable;

const WIDTH: usize = 100;

pub(crate) fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

#[derive(Default)]
pub(super) struct Rows {
    pub text: String,
}

impl Rows {
    /// Whatever it holds stays text.
    pub(super) fn line(&mut self, line: impl Display) {
        self.text += &printable(&line.to_string());
        self.text.push('\n');
    }

    pub(super) fn row(&mut self, label: &str, text: impl Display) {
        self.line(format_args!("  {label:9} {text}"));
    }

    /// Items with commas between, on as few lines as they fit. Without any, there is no row.
    pub(super) fn list(&mut self, mut label: &str, items: impl IntoIterator<Item = impl Display>) {
        let mut items = items.into_iter().map(|item| item.to_string());
        let Some(mut line) = items.next() else { return };
        for item in items {
            if format!("  {label:9} {line}, {item},").chars().count() <= WIDTH {
                line += &format!(", {item}");
            } else {
                self.row(std::mem::take(&mut label), std::mem::replace(&mut line, item) + ",");
            }
        }
        self.row(label, line);
    }
}
