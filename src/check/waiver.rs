//! Which violations a waiver covers.

use itertools::Itertools;

use super::{Code, Evidence, Invariant, Violation};
use crate::{
    log::{UnknownName, by_name, name_of, printable},
    stage::{Waiver, calls},
};

/// A waiver whose name has been read.
#[derive(Clone)]
pub(crate) struct Rule {
    pub waiver: Waiver,
    invariant: Invariant,
    code: Option<Code>,
    facts: Vec<(&'static str, String)>,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum RuleError {
    #[error("a waiver names an {0}")]
    Unknown(#[from] UnknownName),
    #[error(
        "the waiver `{0}` has the form CHECK:TEXT, which is no longer supported: use the violation's code \
         from its report. `redig list codes` lists them all"
    )]
    Text(String),
    #[error("the waiver `{0}` must have the form CHECK, CODE or CODE[KEY=VALUE,...]")]
    Syntax(String),
    #[error("in a waiver, `{0}` takes {1}")]
    Value(&'static str, &'static str),
}

impl Rule {
    pub(crate) fn new(waiver: &Waiver) -> Result<Self, RuleError> {
        let syntax = || RuleError::Syntax(printable(&waiver.name));
        let (name, facts) = match waiver.name.trim().split_once('[') {
            Some((name, rest)) => (name.trim(), Some(rest)),
            None => (waiver.name.trim(), None),
        };
        if name.contains(':') {
            return Err(RuleError::Text(printable(&waiver.name)));
        }
        let code: Option<Code> = name.contains('.').then(|| name.parse()).transpose()?;
        let invariant = code.map_or_else(|| name.parse(), |code| Ok(code.invariant()))?;
        let fact = |text: &str| {
            let (key, value) =
                text.split_once('=').filter(|(_, value)| !value.trim().is_empty()).ok_or_else(syntax)?;
            let key = by_name("kind of evidence", Evidence::KEYS.iter().copied(), |key| key, key.trim())?;
            possible(key, value.trim()).map(|()| (key, value.trim().to_owned()))
        };
        let facts = facts.map(|rest| rest.strip_suffix(']').ok_or_else(syntax)).transpose()?;
        let facts =
            facts.into_iter().flat_map(split).map(|text| fact(&text)).collect::<Result<_, RuleError>>()?;
        Ok(Self { waiver: waiver.clone(), invariant, code, facts })
    }

    pub(super) fn covers(&self, violation: &Violation) -> bool {
        let has = |(key, wanted): &(&str, String)| {
            violation.evidence.facts().any(|(own, value)| own == *key && is_match(key, wanted, &value))
        };
        violation.invariant == self.invariant
            && self.code.is_none_or(|code| code == violation.code)
            && self.facts.iter().all(has)
    }
}

/// At each comma that a key follows. Any other is part of a value.
fn split(facts: &str) -> impl Iterator<Item = String> {
    let is_key = |key: &str| key.trim().chars().all(|c| c.is_ascii_alphabetic() || c == '_');
    facts.split(',').map(str::to_owned).coalesce(move |fact, next| match next.split_once('=') {
        Some((key, _)) if is_key(key) => Err((fact, next)),
        _ => Ok(format!("{fact},{next}")),
    })
}

/// A mistyped value would match nothing, and pass for a bug that was fixed.
fn possible(key: &'static str, value: &str) -> Result<(), RuleError> {
    let is_side = |step: &[u8]| matches!(step, [b'+' | b'-', b'x'..=b'z']);
    let wanted = match key {
        "op" => {
            return Ok(by_name("operation", (0..=u8::MAX).filter_map(name_of), |name| name, value).map(drop)?);
        }
        "call" => return Ok(by_name("call", calls::NAMES.iter().copied(), |name| name, value).map(drop)?),
        "on_border" | "inverted" | "at_edge" if value.parse::<bool>().is_err() => "true or false",
        "status" if value.parse::<i32>().is_err() => "a number, such as 134 for SIGABRT",
        "side" if !value.as_bytes().chunks(2).all(is_side) => "a sign before each axis, such as +x or -x+z",
        _ => return Ok(()),
    };
    Err(RuleError::Value(key, wanted))
}

fn is_match(key: &str, wanted: &str, value: &str) -> bool {
    match key {
        // The end of the path, which differs between machines, and then as much of the line and column as is given.
        "source" => {
            format!("/{value}:").contains(&format!("/{}:", wanted.replace('\\', "/").trim_start_matches('/')))
        }
        // It often ends in numbers.
        "panic" => value.starts_with(wanted),
        _ => value == wanted,
    }
}
