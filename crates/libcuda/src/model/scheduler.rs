//! Running the work of streams in order.
//!
//! Each stream with unfinished work has a queue. A job starts once it heads its queue and all that
//! it waits for has finished. Every running job has a thread to itself, so a kernel may spin until
//! the host or another stream releases it.
//!
//! Jobs are numbered in the order of submission and wait only for lower numbers, so there are no
//! cycles.
//!
//! Waking a thread takes longer than a small kernel does. So a waiter, and one thread without a job,
//! poll for a moment before they sleep, and a job wakes sleepers only if one waits for that job.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use warpcc_abi::{Result, Status, catch_panic, lock};

use super::polling::Signal;
use super::sanitizer;

/// As many jobs as an H100 runs at once.
const MAX_THREADS: usize = 128;
/// A host that is this far ahead of a stream waits, which bounds the memory of queued work.
const MAX_QUEUE_LENGTH: usize = 4096;
/// Kernels and the program's callbacks run on these stacks.
const STACK_SIZE: usize = 8 << 20;

/// How a stream is ordered against the others of its context.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// The legacy default stream, which takes turns with every blocking stream.
    Legacy,
    Blocking,
    Independent,
}

/// A stream, as far as order goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Lane {
    pub id: u64,
    pub context: u64,
    pub role: Role,
}

impl Lane {
    /// Whether new work here waits for earlier work in `other`.
    fn follows(self, other: Self) -> bool {
        let take_turns = matches!(
            (self.role, other.role),
            (Role::Legacy, Role::Blocking) | (Role::Blocking, Role::Legacy)
        );
        self == other || (take_turns && self.context == other.context)
    }
}

/// Stands for a job, and so for all before it in its lane.
#[derive(Clone, Copy, Debug)]
pub struct Ticket {
    lane: Lane,
    number: u64,
}

type Action = Box<dyn FnOnce() + Send>;

struct Job {
    number: u64,
    after: Vec<Ticket>,
    /// Taken when the job starts. The job leaves its queue when it ends.
    action: Option<Action>,
    /// Whether a thread sleeps until its end.
    is_awaited: bool,
}

struct State {
    /// None is empty.
    queues: BTreeMap<Lane, VecDeque<Job>>,
    submitted: u64,
    threads: usize,
    /// Threads that are not running a job, and so will look for one.
    free_threads: usize,
    /// Whether one of those is polling, and so needs no waking.
    has_poller: bool,
}

impl State {
    fn is_done(&self, tickets: &[Ticket]) -> bool {
        tickets.iter().all(|ticket| {
            let head = self.queues.get(&ticket.lane).and_then(|queue| queue.front());
            head.is_none_or(|head| head.number > ticket.number)
        })
    }

    /// Has the end of each ticket's job wake the sleepers.
    fn await_ends(&mut self, tickets: &[Ticket]) {
        for ticket in tickets {
            let Some(queue) = self.queues.get_mut(&ticket.lane) else { continue };
            if let Ok(index) = queue.binary_search_by_key(&ticket.number, |job| job.number) {
                queue[index].is_awaited = true;
            }
        }
    }

    /// The last job of each lane that `matters`.
    fn tails(&self, matters: impl Fn(Lane) -> bool) -> Vec<Ticket> {
        let queues = self.queues.iter().filter(|&(&lane, _)| matters(lane));
        queues
            .filter_map(|(&lane, queue)| Some(Ticket { lane, number: queue.back()?.number }))
            .collect()
    }

    /// The oldest job that can start.
    fn ready(&self) -> Option<Ticket> {
        let heads = self.queues.iter().filter_map(|(&lane, queue)| Some((lane, queue.front()?)));
        heads
            .filter(|(_, job)| job.action.is_some() && self.is_done(&job.after))
            .map(|(lane, job)| Ticket { lane, number: job.number })
            .min_by_key(|ticket| ticket.number)
    }

    fn start_next(&mut self) -> Option<(Ticket, Action)> {
        let ticket = self.ready()?;
        let job = self.queues.get_mut(&ticket.lane)?.front_mut()?;
        Some((ticket, job.action.take()?))
    }

    /// Returns whether the job was awaited.
    fn finish(&mut self, ticket: Ticket) -> bool {
        let Some(queue) = self.queues.get_mut(&ticket.lane) else { return false };
        let job = queue.pop_front();
        if queue.is_empty() {
            self.queues.remove(&ticket.lane);
        }
        job.is_some_and(|job| job.is_awaited)
    }

    /// If the lane is full, the job whose end leaves room for many more.
    fn halfway_if_full(&self, lane: Lane) -> Option<Ticket> {
        let queue = self.queues.get(&lane).filter(|queue| queue.len() >= MAX_QUEUE_LENGTH)?;
        Some(Ticket { lane, number: queue[MAX_QUEUE_LENGTH / 2].number })
    }
}

type Locked<'a> = MutexGuard<'a, State>;

pub struct Scheduler {
    state: Mutex<State>,
    job_ready: Condvar,
    job_finished: Condvar,
    /// The same two events, for those who poll.
    readiness: Signal,
    endings: Signal,
}

pub static SCHEDULER: Scheduler = Scheduler::new();

impl Scheduler {
    const fn new() -> Self {
        let state = State {
            queues: BTreeMap::new(),
            submitted: 0,
            threads: 0,
            free_threads: 0,
            has_poller: false,
        };
        Self {
            state: Mutex::new(state),
            job_ready: Condvar::new(),
            job_finished: Condvar::new(),
            readiness: Signal::new(),
            endings: Signal::new(),
        }
    }

    /// The unfinished work that a new job in `lane` would wait for.
    pub fn ahead_of(&self, lane: Lane) -> Vec<Ticket> {
        lock(&self.state).tails(|other| lane.follows(other))
    }

    /// The unfinished work of `lane`. That of the legacy stream includes all that it follows.
    pub fn work_of(&self, lane: Lane) -> Vec<Ticket> {
        match lane.role {
            Role::Legacy => self.ahead_of(lane),
            _ => lock(&self.state).tails(|other| other == lane),
        }
    }

    /// The unfinished work of a context.
    pub fn all_of(&self, context: u64) -> Vec<Ticket> {
        lock(&self.state).tails(|lane| lane.context == context)
    }

    pub fn is_done(&self, tickets: &[Ticket]) -> bool {
        lock(&self.state).is_done(tickets)
    }

    /// Waits for the tickets, or until `give_up`. Whoever makes that true calls `wake_waiters`.
    pub fn wait(&self, tickets: &[Ticket], give_up: impl Fn() -> bool) {
        sanitizer::while_host_waits(|| {
            let is_over = |state: &State| state.is_done(tickets) || give_up();
            let state = self.poll(lock(&self.state), &self.endings, is_over);
            drop(self.sleep(state, tickets, &give_up));
        });
    }

    pub fn wake_waiters(&self) {
        // Under the lock, a waiter has either yet to look or is asleep.
        let _state = lock(&self.state);
        self.job_finished.notify_all();
    }

    /// Waits until there is no work, and says whether that was within `limit`.
    pub fn drain(&self, limit: Duration) -> bool {
        let is_busy = |state: &mut State| {
            state.await_ends(&state.tails(|_| true));
            !state.queues.is_empty()
        };
        let waited = self.job_finished.wait_timeout_while(lock(&self.state), limit, is_busy);
        !waited.unwrap_or_else(PoisonError::into_inner).1.timed_out()
    }

    /// Gives `condition` a moment to come true, looking again whenever `signal` is raised.
    fn poll<'a>(
        &'a self,
        mut state: Locked<'a>,
        signal: &Signal,
        condition: impl Fn(&State) -> bool,
    ) -> Locked<'a> {
        if condition(&state) {
            return state;
        }
        let Some(deadline) = signal.deadline() else { return state };
        loop {
            let seen = signal.count();
            drop(state);
            let is_in_time = signal.poll(seen, deadline);
            state = lock(&self.state);
            if !is_in_time || condition(&state) {
                signal.note_outcome(is_in_time);
                return state;
            }
        }
    }

    fn sleep<'a>(
        &self,
        mut state: Locked<'a>,
        tickets: &[Ticket],
        give_up: impl Fn() -> bool,
    ) -> Locked<'a> {
        state.await_ends(tickets);
        let waited = self.job_finished.wait_while(state, |it| !it.is_done(tickets) && !give_up());
        waited.unwrap_or_else(PoisonError::into_inner)
    }

    /// Queues `action` in `lane`, to run no sooner than the end of `also_after`.
    pub fn submit(
        &'static self,
        lane: Lane,
        also_after: impl IntoIterator<Item = Ticket>,
        action: impl FnOnce() + Send + 'static,
    ) -> Result<Ticket> {
        let mut state = lock(&self.state);
        while let Some(halfway) = state.halfway_if_full(lane) {
            state = self.sleep(state, &[halfway], || false);
        }
        // With one thread all work gets done, so only the first must not fail to start.
        if state.threads == 0 {
            self.add_thread(&mut state)?;
        }
        let mut after = state.tails(|other| other != lane && lane.follows(other));
        after.extend(also_after);
        state.submitted += 1;
        let number = state.submitted;
        let queue = state.queues.entry(lane).or_default();
        queue.push_back(Job { number, after, action: Some(Box::new(action)), is_awaited: false });
        self.rouse(&mut state);
        Ok(Ticket { lane, number })
    }

    /// Finds a thread for a job that can start. That thread does the same for the next.
    fn rouse(&'static self, state: &mut State) {
        if state.ready().is_none() {
            return;
        }
        if state.has_poller {
            self.readiness.raise();
        } else if state.free_threads > 0 {
            self.job_ready.notify_one();
        } else if state.threads < MAX_THREADS {
            // If the system has no thread to spare, the job waits for one of ours.
            let _ = self.add_thread(state);
        }
    }

    fn add_thread(&'static self, state: &mut State) -> Result {
        let builder = thread::Builder::new().name("warpcc-stream".into()).stack_size(STACK_SIZE);
        builder.spawn(|| self.serve()).map_err(|_| Status::OPERATING_SYSTEM)?;
        state.threads += 1;
        state.free_threads += 1;
        Ok(())
    }

    fn serve(&'static self) {
        let mut state = lock(&self.state);
        loop {
            let Some((ticket, action)) = state.start_next() else {
                state = self.job_ready.wait(state).unwrap_or_else(PoisonError::into_inner);
                continue;
            };
            state.free_threads -= 1;
            self.rouse(&mut state);
            drop(state);
            // Actions report their own failures. This keeps the queue alive after one that cannot.
            let _ = catch_panic(|| {
                action();
                Ok(())
            });
            state = lock(&self.state);
            state.free_threads += 1;
            if state.finish(ticket) {
                self.job_finished.notify_all();
            }
            self.endings.raise();
            // While another job runs, its kernel may need this core.
            if !state.has_poller && state.free_threads == state.threads {
                state.has_poller = true;
                state = self.poll(state, &self.readiness, |state| state.ready().is_some());
                state.has_poller = false;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::{Arc, Barrier, mpsc};
    use std::time::Instant;

    use proptest::prelude::*;
    use proptest::sample::Index;
    use proptest::test_runner::RngSeed;

    use super::*;

    const ROLES: [Role; 5] =
        [Role::Legacy, Role::Blocking, Role::Blocking, Role::Independent, Role::Independent];

    fn lane(index: usize) -> Lane {
        Lane { id: index as u64, context: 0, role: ROLES[index] }
    }

    /// The rule as the API's manual gives it, by index into [`ROLES`].
    fn are_ordered(a: usize, b: usize) -> bool {
        a == b || (a.min(b) == 0 && a.max(b) <= 2)
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
        })]

        #[test]
        fn no_job_starts_before_what_it_follows_ends(
            jobs in prop::collection::vec((0..ROLES.len(), any::<Option<Index>>()), 1..40)
        ) {
            static SCHEDULER: Scheduler = Scheduler::new();
            // Each job appears twice: when it starts and when it ends.
            let log = Arc::new(Mutex::new(Vec::new()));
            let mut tickets = Vec::new();
            let mut pairs = Vec::new();
            for (job, &(index, extra)) in jobs.iter().enumerate() {
                let extra = extra.filter(|_| job > 0).map(|extra| extra.index(job));
                let earlier = (0..job).filter(|&other| are_ordered(jobs[other].0, index));
                pairs.extend(earlier.chain(extra).map(|other| (other, job)));
                let log = Arc::clone(&log);
                let action = move || {
                    lock(&log).push(job);
                    thread::yield_now();
                    lock(&log).push(job);
                };
                let after = extra.map(|other| tickets[other]);
                tickets.push(SCHEDULER.submit(lane(index), after, action).unwrap());
            }
            SCHEDULER.wait(&SCHEDULER.all_of(0), || false);
            let log = lock(&log);
            prop_assert_eq!(log.len(), 2 * jobs.len());
            for (first, second) in pairs {
                let end = log.iter().rposition(|&job| job == first);
                prop_assert!(end < log.iter().position(|&job| job == second));
            }
        }
    }

    #[test]
    fn a_host_that_overfills_a_stream_waits_and_loses_no_job() {
        static SCHEDULER: Scheduler = Scheduler::new();
        let order = Arc::new(Mutex::new(Vec::new()));
        SCHEDULER.submit(lane(1), None, || thread::sleep(Duration::from_millis(100))).unwrap();
        for job in 0..3 * MAX_QUEUE_LENGTH {
            let log = Arc::clone(&order);
            SCHEDULER.submit(lane(1), None, move || lock(&log).push(job)).unwrap();
            assert!(job < lock(&order).len() + MAX_QUEUE_LENGTH);
        }
        assert!(SCHEDULER.drain(Duration::from_secs(60)));
        assert!(lock(&order).iter().copied().eq(0..3 * MAX_QUEUE_LENGTH));
    }

    /// The pauses straddle the time for which threads poll.
    #[test]
    fn no_wake_up_is_lost_between_polling_and_sleeping() {
        static SCHEDULER: Scheduler = Scheduler::new();
        let pause = |round: u64| {
            let end = Instant::now() + Duration::from_micros(round * 7 % 100);
            while Instant::now() < end {}
        };
        let host = move |index| {
            for round in 0..2000 {
                let ticket = SCHEDULER.submit(lane(index), None, move || pause(round)).unwrap();
                SCHEDULER.wait(&[ticket], || false);
                assert!(SCHEDULER.is_done(&[ticket]));
                pause(round / 3);
            }
        };
        let (sender, ended) = mpsc::channel();
        thread::spawn(move || {
            host(3);
            let other = thread::spawn(move || host(4));
            host(3);
            sender.send(other.join().is_ok())
        });
        assert_eq!(ended.recv_timeout(Duration::from_secs(120)), Ok(true));
    }

    #[test]
    fn unordered_jobs_run_at_once() {
        static SCHEDULER: Scheduler = Scheduler::new();
        let meeting = Arc::new(Barrier::new(ROLES.len()));
        for index in 1..ROLES.len() {
            let meeting = Arc::clone(&meeting);
            SCHEDULER.submit(lane(index), None, move || _ = meeting.wait()).unwrap();
        }
        assert_eq!(SCHEDULER.ahead_of(lane(0)).len(), 2);
        meeting.wait();
        SCHEDULER.wait(&SCHEDULER.all_of(0), || false);
        assert!(SCHEDULER.all_of(0).is_empty());
    }
}
