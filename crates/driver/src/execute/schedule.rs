//! Running steps in parallel, within `--threads` and make's jobserver.
//!
//! Like every job of make's, we own one token from the start, and each further step at the same
//! time needs one from the jobserver. No step waits for a token while ours is free.

use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc;
use std::{io, thread};

use jobserver::{Acquired, Client};

use crate::error::{Error, Result};
use crate::interrupt;
use crate::plan::{Step, StepId};

pub struct Limits<'a> {
    /// The most steps at once.
    pub width: usize,
    pub jobserver: Option<&'a Client>,
}

enum Event {
    Finished(StepId, thread::Result<Result<()>>),
    Token(io::Result<Acquired>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Waiting,
    Running,
    Done,
}

/// Runs `work` for each step once its needs are done. After a failure, no further step starts.
pub fn run(
    steps: &[Step],
    limits: Limits<'_>,
    work: impl Fn(StepId) -> Result<()> + Sync,
) -> Result<()> {
    let width = limits.width;
    let (sender, events) = mpsc::channel();
    let mut tokens = Tokens::new(limits.jobserver.filter(|_| width > 1), sender.clone())?;
    let mut states = vec![State::Waiting; steps.len()];
    let mut running = 0;
    let mut outcome = Ok(());

    thread::scope(|scope| {
        loop {
            let may_start = outcome.is_ok() && !interrupt::is_interrupted();
            let ready =
                ready_steps(steps, &states).take(if may_start { width - running } else { 0 });
            for id in ready.collect::<Vec<_>>() {
                if !tokens.allow(running + 1) {
                    break;
                }
                let (sender, work) = (sender.clone(), &work);
                scope.spawn(move || {
                    let result = panic::catch_unwind(AssertUnwindSafe(|| work(id)));
                    let _ = sender.send(Event::Finished(id, result));
                });
                states[id] = State::Running;
                running += 1;
            }
            tokens.release_beyond(running);
            if running == 0 {
                return outcome;
            }
            match events.recv().expect("we hold a sender") {
                Event::Token(token) => tokens.receive(token),
                Event::Finished(id, result) => {
                    states[id] = State::Done;
                    running -= 1;
                    outcome = outcome.and(result.unwrap_or_else(|bug| panic::resume_unwind(bug)));
                }
            }
        }
    })
}

fn ready_steps(steps: &[Step], states: &[State]) -> impl Iterator<Item = StepId> {
    let is_done = |id: &StepId| states[*id] == State::Done;
    (0..steps.len())
        .filter(move |&id| states[id] == State::Waiting && steps[id].needs.iter().all(is_done))
}

/// The tokens that we hold beyond our own. Dropping one gives it back to make.
struct Tokens {
    /// `None` without a jobserver, when any number of steps may run.
    helper: Option<jobserver::HelperThread>,
    held: Vec<Acquired>,
    is_awaiting: bool,
}

impl Tokens {
    fn new(jobserver: Option<&Client>, sender: mpsc::Sender<Event>) -> Result<Self> {
        let forward = move |token| drop(sender.send(Event::Token(token)));
        let helper = jobserver.map(|client| client.clone().into_helper_thread(forward)).transpose();
        let helper = helper
            .map_err(|cause| Error::usage(format!("cannot use make's jobserver: {cause}")))?;
        Ok(Self { helper, held: Vec::new(), is_awaiting: false })
    }

    /// Whether `count` steps may run now. If not, asks for another token.
    fn allow(&mut self, count: usize) -> bool {
        let Some(helper) = &self.helper else { return true };
        let is_allowed = count <= self.held.len() + 1;
        if !is_allowed && !self.is_awaiting {
            helper.request_token();
            self.is_awaiting = true;
        }
        is_allowed
    }

    /// After an error we ask no more, and go on with the tokens that we have.
    fn receive(&mut self, token: io::Result<Acquired>) {
        self.is_awaiting = token.is_err();
        self.held.extend(token);
    }

    fn release_beyond(&mut self, running: usize) {
        self.held.truncate(running.saturating_sub(1));
    }
}
