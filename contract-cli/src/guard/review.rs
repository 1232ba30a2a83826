//! Checks one call, logs and reports the verdict, and decides what becomes of the call.

use super::call::{Call, Verdict};
use super::session::Session;
use crate::enforce::{Accepted, summary};
use crate::excerpt::escaped;
use crate::json::quoted;
use crate::mcp::Failure;

pub const REPORT_ONLY: &str = "--report-only";

/// What becomes of a call.
pub enum Decision {
    Pass,
    /// Pass it with these arguments in place of its own.
    Repair(String),
    /// Send this answer to the client.
    Refuse(String),
}

impl Session {
    /// `failure` is why there is no listing to check the call against.
    pub fn review(&mut self, call: &Call<'_>, failure: Option<&Failure>) -> Decision {
        if let (Some(first), None) = (&mut self.first_listing, failure) {
            // The client calls a tool before it has read a whole listing, so ours completes the pin.
            first.add(self.tools.written());
            self.pin_first_listing();
        }
        let settings = &self.settings;
        let verdict = match failure {
            Some(failure) => Verdict::NoListing(failure),
            None => self.tools.verdict(call, settings.policy),
        };
        let decision = match &verdict {
            _ if settings.is_report_only => Decision::Pass,
            Verdict::UnknownTool(_) if settings.allows_unlisted => Decision::Pass,
            Verdict::Accepted(Accepted {
                repaired: Some(repaired),
                ..
            }) => Decision::Repair(repaired.value.clone()),
            _ => call
                .refusal(&verdict)
                .map_or(Decision::Pass, Decision::Refuse),
        };
        self.report(call, &verdict);
        if let Verdict::Accepted(accepted) = &verdict {
            for warning in self.undeclared.count(&call.name, &accepted.undeclared) {
                self.to.warn(warning);
            }
        }
        let is_flawless = matches!(
            verdict,
            Verdict::Unchecked
                | Verdict::Accepted(Accepted {
                    repaired: None,
                    allowed: None,
                    ..
                })
        );
        let is_enforced = is_flawless || !matches!(decision, Decision::Pass);
        if let Some(Err(error)) = self
            .log
            .as_mut()
            .map(|log| log.append(call, &verdict, is_enforced))
        {
            self.to.warn(format_args!(
                "{error:#}; calls are not logged while this lasts"
            ));
        }
        decision
    }

    /// Says on standard error what is wrong with a call, and which flag would let it pass.
    fn report(&self, call: &Call<'_>, verdict: &Verdict<'_>) {
        let subject = || {
            let remark = if call.id.is_none() {
                " that has no id"
            } else {
                ""
            };
            format!("a call to {}{remark}", quoted(&call.name))
        };
        let (cause, flags) = match verdict {
            Verdict::Unchecked => return,
            Verdict::Accepted(Accepted {
                repaired, allowed, ..
            }) => {
                if let Some(repaired) = repaired.as_ref().filter(|_| self.settings.is_report_only) {
                    let repairs = Vec::from_iter(repaired.repairs.iter().map(ToString::to_string));
                    self.to.warn(format_args!(
                        "would repair {}: {:.400}",
                        subject(),
                        escaped(&repairs.join(", "))
                    ));
                }
                if let Some(invalid) = allowed {
                    self.to
                        .warn(format_args!("allowed {}: {}", subject(), summary(invalid)));
                }
                return;
            }
            Verdict::UnknownTool(_) if self.settings.allows_unlisted => {
                return self
                    .to
                    .warn(format_args!("allowed {}: the tool is unlisted", subject()));
            }
            Verdict::UnknownTool(_) => (
                "the tool is unlisted".to_owned(),
                Some("--allow unlisted".to_owned()),
            ),
            Verdict::Invalid(invalid) => {
                let tool = self
                    .tools
                    .get(&call.name)
                    .and_then(|tool| tool.live.as_ref().ok());
                let arguments = call.arguments.unwrap_or("{}");
                (
                    summary(invalid),
                    tool.and_then(|tool| tool.flags_to_pass(arguments, self.settings.policy)),
                )
            }
            Verdict::Changed(_) => {
                let flags = format!("a new --pin, or with {REPORT_ONLY}");
                ("the tool is not as it was pinned".to_owned(), Some(flags))
            }
            Verdict::NoListing(failure) => (format!("tools/list failed: {failure}"), None),
        };
        self.report_refusal(&subject(), &cause, flags.as_deref());
    }

    /// `flags` would let the message pass. If there are none, only `--report-only` would.
    pub fn report_refusal(&self, subject: &str, cause: &str, flags: Option<&str>) {
        let cause = cause.trim_end_matches('.');
        self.to.warn(match (self.settings.is_report_only, flags) {
            (true, None) => format!("would refuse {subject}: {cause}."),
            (true, Some(flags)) => {
                format!("would refuse {subject}: {cause}. It would pass with {flags}.")
            }
            (false, _) => format!(
                "refused {subject}: {cause}. It would pass with {}.",
                flags.unwrap_or(REPORT_ONLY)
            ),
        });
    }
}
