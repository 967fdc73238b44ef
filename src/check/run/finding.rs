//! A violation as a check states it.

use super::effects::Symptom;
use crate::{
    check::{Code, Evidence, Place, Value, Violation},
    invariant::Reach,
    space::Region,
    stage::Stage,
};

pub(crate) struct Finding {
    /// Its line and frame are filled in when it is judged.
    pub violation: Violation,
    pub symptom: Option<Symptom>,
    pub reach: Reach,
    /// What it reaches besides its place.
    pub region: Option<Region>,
}

impl Finding {
    /// Its stage, its reach and its message are the code's, unless they are set.
    pub(crate) fn new(code: Code, place: Place, expected: impl ToString, actual: impl ToString) -> Self {
        let (stage, reach) = code.defaults();
        let violation = Violation {
            invariant: code.invariant(),
            code,
            stage,
            line: 0,
            frame: 0,
            place,
            message: code.summary().to_owned(),
            expected: expected.to_string(),
            actual: actual.to_string(),
            evidence: Evidence::default(),
            echoes: Vec::new(),
            stderr: Vec::new(),
        };
        Self { violation, symptom: None, reach, region: None }
    }

    pub(crate) fn message(mut self, message: impl Into<String>) -> Self {
        self.violation.message = message.into();
        self
    }

    /// Adds to the end of the message.
    pub(crate) fn detail(mut self, detail: impl AsRef<str>) -> Self {
        self.violation.message += detail.as_ref();
        self
    }

    pub(crate) fn stage(mut self, stage: Stage) -> Self {
        self.violation.stage = stage;
        self
    }

    pub(crate) fn evidence(mut self, add: impl FnOnce(&mut Evidence)) -> Self {
        add(&mut self.violation.evidence);
        self
    }

    /// What was expected and what was found, as evidence.
    pub(crate) fn values(self, values: [Option<Value>; 2]) -> Self {
        self.evidence(|evidence| [evidence.expected, evidence.actual] = values)
    }

    /// It was not judged from one stage's input alone, so an earlier fault could be its cause.
    pub(crate) fn symptom(self, symptom: Symptom) -> Self {
        Self { symptom: Some(symptom), ..self }
    }

    pub(crate) fn reaching(self, region: Region) -> Self {
        Self { region: Some(region), ..self }
    }
}
