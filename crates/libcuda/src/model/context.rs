//! Contexts: who owns what, which one is current, and what a kernel leaves for the host to see.
//!
//! A kernel's output and its fault are held back until the host next waits for the device, as on a
//! GPU. From then on the fault is sticky: every call in the context fails with it.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Mutex, OnceLock};

use warpcc_abi::constants::context_flag::{self, MAP_HOST};
use warpcc_abi::{self as abi, Result, Status, lock, require};

use super::graph::{allocation, capture};
use super::limits::{DEFAULT_HEAP_SIZE, Settings};
use super::scheduler::{Lane, Role, SCHEDULER, Ticket};
use super::{array, engine, event, handles, memory, module, stream, texture};
use crate::os;

pub struct Context {
    /// Unlike the handle of the primary context, this does not survive a reset.
    pub id: u64,
    pub handle: abi::Context,
    pub settings: Mutex<Settings>,
    output: Mutex<Output>,
    fault: OnceLock<Status>,
    fault_is_known: AtomicBool,
}

/// Text from kernels that the host has yet to see.
#[derive(Default)]
struct Output {
    printed: Vec<u8>,
    complaints: Vec<u8>,
}

struct Contexts {
    /// By handle.
    live: BTreeMap<abi::Context, Arc<Context>>,
    primary_flags: u32,
    primary_references: u64,
}

static CONTEXTS: Mutex<Contexts> =
    Mutex::new(Contexts { live: BTreeMap::new(), primary_flags: 0, primary_references: 0 });
static PRIMARY: LazyLock<abi::Context> = LazyLock::new(|| abi::Context(handles::fresh()));

thread_local! {
    /// The top of the stack has no destructor, so it still serves while the program exits.
    static CURRENT: Cell<abi::Context> = const { Cell::new(abi::Context::NULL) };
    static BELOW: RefCell<Vec<abi::Context>> = const { RefCell::new(Vec::new()) };
    static IN_CALLBACK: Cell<bool> = const { Cell::new(false) };
}

impl Context {
    fn new(handle: abi::Context, flags: u32) -> Arc<Self> {
        Arc::new(Self {
            id: handles::fresh(),
            handle,
            settings: Mutex::new(Settings::new(flags | MAP_HOST)),
            output: Mutex::default(),
            fault: OnceLock::new(),
            fault_is_known: AtomicBool::new(false),
        })
    }

    /// The fault that stopped this context's work, whether or not the host knows yet.
    pub fn health(&self) -> Result {
        self.fault.get().map_or(Ok(()), |&fault| Err(fault))
    }

    pub fn fail(&self, fault: Status) {
        self.fault.get_or_init(|| fault);
        SCHEDULER.wake_waiters();
    }

    pub fn hold_output(&self, printed: &[u8], complaints: &[u8]) {
        let capacity = lock(&self.settings).printf_capacity();
        let mut output = lock(&self.output);
        output.printed.extend_from_slice(printed);
        output.complaints.extend_from_slice(complaints);
        // A GPU would overwrite the oldest text instead.
        if output.printed.len() > capacity {
            os::print(&std::mem::take(&mut output.printed));
        }
    }

    /// Lets the host see what kernels have left so far.
    pub fn observe(&self) -> Result {
        // Read first: a fault's message is held before the fault is set.
        let health = self.health();
        let mut output = lock(&self.output);
        let Output { printed, complaints } = std::mem::take(&mut *output);
        if !printed.is_empty() {
            os::print(&printed);
        }
        if !complaints.is_empty() {
            let _ = std::io::stderr().write_all(&complaints);
        }
        health.inspect_err(|_| self.fault_is_known.store(true, Ordering::Relaxed))
    }

    /// Waits for work, unless a fault ends the wait: the work might spin for the dead kernel.
    pub(super) fn wait(&self, tickets: &[Ticket]) -> Result {
        SCHEDULER.wait(tickets, || self.health().is_err());
        self.observe()
    }

    /// Like [`Context::wait`], but answers "not ready" rather than wait.
    pub(super) fn query(&self, tickets: &[Ticket]) -> Result {
        let is_over = SCHEDULER.is_done(tickets) || self.health().is_err();
        if is_over { self.observe() } else { Err(Status::NOT_READY) }
    }

    pub fn synchronize(&self) -> Result {
        self.wait(&SCHEDULER.all_of(self.id))
    }

    /// [`Context::synchronize`] at the program's request, which no capture survives.
    pub fn finish_all(&self) -> Result {
        capture::refuse_in_context(self.id).and_then(|()| self.synchronize())
    }

    /// Does a chore of our own once the work that all streams now have is done.
    pub(super) fn after_queued_work(&self, chore: impl FnOnce() + Send + 'static) -> Result {
        let queued = SCHEDULER.all_of(self.id);
        if queued.is_empty() {
            chore();
            return Ok(());
        }
        // A context that does not exist, so that nothing waits for the chore.
        let lane = Lane { id: self.id, context: 0, role: Role::Independent };
        SCHEDULER.submit(lane, queued, chore).map(drop)
    }
}

/// The context with this handle, or the current one for null, even if it has a fault.
pub fn find(handle: abi::Context) -> Result<Arc<Context>> {
    engine()?;
    let handle = if handle == abi::Context::NULL { CURRENT.get() } else { handle };
    if handle == abi::Context::NULL {
        return Err(Status::INVALID_CONTEXT);
    }
    lock(&CONTEXTS).live.get(&handle).cloned().ok_or(Status::CONTEXT_DESTROYED)
}

/// The current context, if it can take a call.
pub fn current() -> Result<Arc<Context>> {
    find_usable(abi::Context::NULL)
}

/// [`find`], for a call that needs the context to be sound.
pub fn find_usable(handle: abi::Context) -> Result<Arc<Context>> {
    outside_callback()?;
    let context = find(handle)?;
    if context.fault_is_known.load(Ordering::Relaxed) {
        context.health()?;
    }
    Ok(context)
}

/// A callback that used the device could wait for itself.
fn outside_callback() -> Result {
    if IN_CALLBACK.get() { Err(Status::NOT_PERMITTED) } else { Ok(()) }
}

pub(super) fn run_callback(callback: impl FnOnce()) {
    IN_CALLBACK.set(true);
    callback();
    IN_CALLBACK.set(false);
}

pub fn current_handle() -> Result<abi::Context> {
    engine().map(|_| CURRENT.get())
}

/// Passes on a handle that may be made current. The primary one may, even while it is reset.
fn selectable(handle: abi::Context) -> Result<abi::Context> {
    engine()?;
    let is_known = handle == *PRIMARY || lock(&CONTEXTS).live.contains_key(&handle);
    if is_known { Ok(handle) } else { Err(Status::INVALID_CONTEXT) }
}

/// Replaces the top of this thread's stack; null pops it.
pub fn set_current(handle: abi::Context) -> Result {
    match handle {
        abi::Context::NULL if current_handle()? == abi::Context::NULL => Ok(()),
        abi::Context::NULL => pop().map(drop),
        _ => selectable(handle).map(|handle| CURRENT.set(handle)),
    }
}

pub fn push(handle: abi::Context) -> Result {
    selectable(handle)?;
    let pushed = BELOW.try_with(|below| below.borrow_mut().push(CURRENT.replace(handle)));
    pushed.map_err(|_| Status::NOT_PERMITTED)
}

pub fn pop() -> Result<abi::Context> {
    if current_handle()? == abi::Context::NULL {
        return Err(Status::INVALID_CONTEXT);
    }
    let next = BELOW.try_with(|below| below.borrow_mut().pop());
    Ok(CURRENT.replace(next.ok().flatten().unwrap_or_default()))
}

/// Creates a context and pushes it.
pub fn create(flags: u32) -> Result<abi::Context> {
    require(context_flag::are_valid(flags))?;
    let handle = abi::Context(handles::fresh());
    lock(&CONTEXTS).live.insert(handle, Context::new(handle, flags));
    push(handle).map(|()| handle)
}

pub fn destroy(handle: abi::Context) -> Result {
    if selectable(handle)? == *PRIMARY {
        return Err(Status::INVALID_CONTEXT);
    }
    tear_down(handle)?;
    if CURRENT.get() == handle { pop().map(drop) } else { Ok(()) }
}

/// Ends a context's life, if it is alive, and frees all that it owns.
fn tear_down(handle: abi::Context) -> Result {
    outside_callback()?;
    let Some(context) = lock(&CONTEXTS).live.remove(&handle) else { return Ok(()) };
    // A fault dies with its context.
    let _ = context.synchronize();
    stream::release_all(&context);
    event::release_all(&context);
    module::release_all(&context);
    array::release_all(&context);
    texture::release_all(&context)?;
    allocation::release_all(context.id);
    memory::release_all(&context)
}

pub fn retain_primary() -> abi::Context {
    let mut contexts = lock(&CONTEXTS);
    let flags = contexts.primary_flags;
    contexts.primary_references += 1;
    contexts.live.entry(*PRIMARY).or_insert_with(|| Context::new(*PRIMARY, flags));
    *PRIMARY
}

pub fn release_primary() -> Result {
    let mut contexts = lock(&CONTEXTS);
    let remaining = contexts.primary_references.checked_sub(1).ok_or(Status::INVALID_CONTEXT)?;
    contexts.primary_references = remaining;
    drop(contexts);
    if remaining == 0 { tear_down(*PRIMARY) } else { Ok(()) }
}

pub fn reset_primary() -> Result {
    tear_down(*PRIMARY)?;
    lock(&CONTEXTS).primary_flags = 0;
    // The heap belongs to the engine, and once a kernel has used it, it stays as it is.
    engine()?.set_heap_size(DEFAULT_HEAP_SIZE);
    Ok(())
}

pub fn set_primary_flags(flags: u32) -> Result {
    require(context_flag::are_valid(flags) && flags & MAP_HOST == 0)?;
    let mut contexts = lock(&CONTEXTS);
    contexts.primary_flags = flags;
    if let Some(primary) = contexts.live.get(&PRIMARY) {
        lock(&primary.settings).flags = flags | MAP_HOST;
    }
    Ok(())
}

/// The flags of the primary context, and whether it is alive.
pub fn primary_state() -> (u32, bool) {
    let contexts = lock(&CONTEXTS);
    (contexts.primary_flags, contexts.live.contains_key(&PRIMARY))
}
