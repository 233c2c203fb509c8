//! A command's output, held back until it is whole.

use std::io::{self, Write};

use anstream::{AutoStream, ColorChoice};

use super::FAILURE;
use crate::failure::Failure;
use crate::finding::wording::printable;
use crate::finding::{Finding, Severity};
use crate::report::{Palette, human};
use crate::rules;

#[derive(Default)]
pub struct Console {
    /// The result.
    pub out: String,
    /// Side remarks.
    pub err: String,
    pub out_palette: Palette,
    pub err_palette: Palette,
}

impl Console {
    pub(super) fn of_process() -> Self {
        let palette = |choice| Palette::new(choice != ColorChoice::Never);
        Self {
            out_palette: palette(AutoStream::choice(&io::stdout())),
            err_palette: palette(AutoStream::choice(&io::stderr())),
            ..Self::default()
        }
    }

    /// A line of the result.
    pub(super) fn say(&mut self, text: &str) {
        self.out.extend([&*printable(text), "\n"]);
    }

    pub(super) fn remark(&mut self, text: &str) {
        self.err.extend([&*printable(text), "\n"]);
    }

    /// Errors and warnings, as the side remarks of a command whose result is something else.
    pub(super) fn remark_findings(&mut self, findings: &[Finding]) {
        for finding in findings.iter().filter(|finding| finding.severity > Severity::Note) {
            self.remark_finding(finding);
        }
    }

    /// The notes that say what a result had to be made without.
    pub(super) fn remark_gaps(&mut self, findings: &[Finding]) {
        for finding in findings
            .iter()
            .filter(|finding| finding.severity == Severity::Note && rules::is_about_a_gap(finding))
        {
            self.remark_finding(finding);
        }
    }

    pub(super) fn remark_finding(&mut self, finding: &Finding) {
        self.err.push_str(&human::finding(finding, false, self.err_palette));
    }

    /// Drops any result so far, and returns the exit code.
    pub(super) fn fail(&mut self, failure: &Failure) -> u8 {
        self.out.clear();
        self.err.push_str(&human::failure(failure, self.err_palette));
        FAILURE
    }

    /// Help, or a mistake in the arguments.
    pub(super) fn usage(&mut self, usage: &clap::Error) -> u8 {
        let (stream, palette, code) = match usage.use_stderr() {
            true => (&mut self.err, self.err_palette, FAILURE),
            false => (&mut self.out, self.out_palette, 0),
        };
        let text = usage.render();
        stream.push_str(&if palette.is_coloured() {
            text.ansi().to_string()
        } else {
            text.to_string()
        });
        code
    }

    /// The exit code, if the result could not be written. A reader that has had enough is no failure.
    pub(super) fn flush(mut self) -> Option<u8> {
        io::stderr().write_all(std::mem::take(&mut self.err).as_bytes()).ok();
        let mut out = io::stdout().lock();
        let error = out.write_all(self.out.as_bytes()).and_then(|()| out.flush()).err()?;
        (error.kind() != io::ErrorKind::BrokenPipe).then(|| {
            let code = self.fail(&Failure::io("write to standard output", &error));
            io::stderr().write_all(self.err.as_bytes()).ok();
            code
        })
    }
}
