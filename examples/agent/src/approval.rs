//! Asks the person before a destructive call.

use std::io::stdin;

use contract_core::{Call, Hook, Proposal};
use file_tools::Workspace;

pub struct Approval;

impl Hook<Workspace> for Approval {
    async fn before(&self, _: &Workspace, call: &Proposal<'_>, _: &Call) -> Result<(), String> {
        let tool = call.definition();
        if tool.hints().destructive != Some(true) {
            return Ok(());
        }
        // These are the very values that the tool would get, and not what the model typed.
        eprint!("Run {} with {:#}? [y/N] ", tool.name(), call.arguments());
        match stdin().lines().next().and_then(Result::ok) {
            Some(reply) if matches!(&*reply.trim().to_lowercase(), "y" | "yes") => Ok(()),
            Some(_) => Err("The user said no.".into()),
            None => {
                eprintln!("\nThere is no input to answer with. To run unattended, pass --yes.");
                Err("Nobody is there to allow it.".into())
            }
        }
    }
}
